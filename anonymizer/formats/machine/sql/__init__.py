"""SQL dumps of PostgreSQL, MySQL and SQLite."""
