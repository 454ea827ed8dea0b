"""CrossEval's original scripts, as thin wrappers over the one flow."""
