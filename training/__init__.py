"""Trains the two models of extraction, and scores them. docs/model.md says how to run it."""
