"""Making calls and working through a run's rows."""
