"""Tests a bound that is claimed for every prefix of a game, and finds the first that fails."""
