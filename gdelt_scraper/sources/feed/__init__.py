"""GDELT's feed: its slots, its client and the folder of its downloads."""
