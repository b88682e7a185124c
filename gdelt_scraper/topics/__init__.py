"""The language in which a user names a topic, and which texts are on it."""
