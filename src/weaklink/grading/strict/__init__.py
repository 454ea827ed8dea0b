"""What `grading.checks` reads replies and tests code with."""
