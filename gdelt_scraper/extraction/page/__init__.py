"""A page's bytes, as a tree and as blocks of text."""
