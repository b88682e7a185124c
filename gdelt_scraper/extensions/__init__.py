"""What the user sees of a crawl: the plan, progress, logs and the summary."""
