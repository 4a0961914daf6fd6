"""The one place that compiles: plain Python objects and loops in, machine code out."""
