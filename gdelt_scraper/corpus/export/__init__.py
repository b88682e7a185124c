"""A data set from the corpus, and the check of one against another."""
