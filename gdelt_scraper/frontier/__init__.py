"""Which URL goes next, and when."""
