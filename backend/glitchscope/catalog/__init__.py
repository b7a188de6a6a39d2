"""The SQL catalog."""
