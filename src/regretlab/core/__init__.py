"""What all families share: parts, cells, seeds, digests and the statistical tests."""
