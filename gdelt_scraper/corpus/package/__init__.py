"""A replication package: all that lets a stranger rebuild and check a data set, without its texts."""
