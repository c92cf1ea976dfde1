"""The libFuzzer target, its seeds and its past findings."""
