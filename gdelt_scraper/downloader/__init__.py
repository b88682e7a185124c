"""The parts below the middlewares: the scheduler, the HTTP handler and the browser."""
