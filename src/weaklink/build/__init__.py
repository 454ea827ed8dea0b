"""Making a benchmark: mine queries, mix, harden, and check stability."""
