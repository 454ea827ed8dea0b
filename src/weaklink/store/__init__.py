"""What is kept on disk: a SQLite database and content-addressed files."""
