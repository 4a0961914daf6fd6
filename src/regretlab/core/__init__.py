"""Records, seeds and statistics that both families share."""
