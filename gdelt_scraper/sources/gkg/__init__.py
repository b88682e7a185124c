"""GDELT's Global Knowledge Graph files."""
