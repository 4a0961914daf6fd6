"""Timings. Run them with `make bench`, or some with `make bench ARGS="kernels parts"`."""
