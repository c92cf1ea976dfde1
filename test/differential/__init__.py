"""Generated kernels, run on real drivers and compared with the same computation on the host."""
