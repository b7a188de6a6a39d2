"""The REST API, which also serves the page."""
