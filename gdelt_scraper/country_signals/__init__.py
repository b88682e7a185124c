"""Per-country summaries of the feed's newest slot, their cache and their API."""
