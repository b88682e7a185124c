"""All SQL, and the kept pages."""
