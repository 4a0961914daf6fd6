"""From a config file to a checked study: its experiments, cells, claims and figures."""
