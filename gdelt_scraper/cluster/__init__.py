"""One crawl over a Dask cluster. `coordinator` runs on the user's machine, and `task` on the workers."""
