"""The kept pages: standard WARC files in a folder beside the database."""
