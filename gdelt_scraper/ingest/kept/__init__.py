"""The corpus's own kept pages, read again."""
