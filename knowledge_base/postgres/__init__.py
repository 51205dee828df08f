"""The database of several servers. Imported only when RAILQA_DATABASE_URL is set."""
