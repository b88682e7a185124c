"""A made-up newsroom on loopback. The tests and the benchmarks use it too."""
