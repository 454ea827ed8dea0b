"""The rule for each kind of target, which `grading.rules` chooses among."""
