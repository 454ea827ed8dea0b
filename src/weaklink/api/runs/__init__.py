"""What the commands that work on a run are made of."""
