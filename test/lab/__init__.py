"""Real drivers and producers, for the tests, the differential campaign and the benchmarks."""
