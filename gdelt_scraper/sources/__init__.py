"""Tables, GKG files and GDELT's feed, as streams of seeds."""
