"""What is kept on disk: a SQLite database and content-addressed files."""

from weaklink.store.store import Store

__all__ = ["Store"]
