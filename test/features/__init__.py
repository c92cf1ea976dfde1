"""Kernels that use the features which we lower, with results worked out on the host."""
