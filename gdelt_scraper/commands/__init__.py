"""Scrapy commands. Scrapy imports them all at each start, so each imports its work inside `run`."""
