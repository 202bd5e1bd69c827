"""From episodes' tallies to scores, intervals and tables."""
