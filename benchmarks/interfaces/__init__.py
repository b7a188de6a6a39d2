"""Time every command, route and view."""
