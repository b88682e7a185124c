"""Whether a page is an article and, if not, why."""
