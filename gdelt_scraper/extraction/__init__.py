"""A page in, an article or a reason out. No network, and no SQL."""
