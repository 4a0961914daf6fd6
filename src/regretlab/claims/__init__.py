"""Each claim: its source, its assumptions, its statistic and its bound."""
