"""The full-text index, and finding the articles on a topic."""
