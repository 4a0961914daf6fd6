"""A finished study as plain data, and the verdicts that follow from it."""
