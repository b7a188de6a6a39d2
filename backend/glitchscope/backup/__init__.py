"""Back an installation up to a folder, and restore it into SQLite or PostgreSQL."""
