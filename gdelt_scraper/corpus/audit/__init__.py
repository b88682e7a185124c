"""The audit: a sheet of sampled texts, its marks, and the error rate that they give."""
