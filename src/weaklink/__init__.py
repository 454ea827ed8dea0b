"""weaklink."""
