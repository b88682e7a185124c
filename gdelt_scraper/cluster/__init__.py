"""One crawl over a Dask cluster. `crawling` starts the run, and `coordinator` then takes each batch out and back:

1. On the user's machine, `planner` chooses the batch's sites, `job` reads their URLs from the database, and `workers`
   says who may crawl them. `messages` holds all that travels.
2. On a worker, `task` runs an ordinary crawl of the batch, which `extension` keeps at the sites' pace. The crawl stops
   if it misses the `heartbeat` of the user's command. A worker that retires sends its result by `parcels`.
3. On the user's machine again, `job` stores the result, and `planner` frees the sites for another batch.
"""
