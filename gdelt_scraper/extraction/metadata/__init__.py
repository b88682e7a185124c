"""The headline, authors, date and language."""
