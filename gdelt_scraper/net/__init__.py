"""One visit over HTTP."""
