"""The ways into a corpus. Each only produces outcomes, and `door.record` alone stores them."""
