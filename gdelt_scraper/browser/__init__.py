"""One visit, rendered in Chromium."""
