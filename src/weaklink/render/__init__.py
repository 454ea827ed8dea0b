"""What people look at: terminal tables, charts and the HTML report."""
