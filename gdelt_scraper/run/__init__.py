"""One run: loading, the main loop, the outage check and stopping."""
