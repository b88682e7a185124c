"""News URLs from GDELT in, a SQLite corpus of articles out."""

__version__ = "0.1.0"
