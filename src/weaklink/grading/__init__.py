"""Answer rules, judge prompts and verdict readers: pure functions of text."""
