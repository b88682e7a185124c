"""The report of what was lost, and its methods section."""
