"""What a model can call: Python in a sandbox, web search, and an item's own tools."""
