"""Tables as their users save them, as rows and as seeds."""
