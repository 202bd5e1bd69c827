"""Leaderboards: scoring a run into a row, and reading, ranking and comparing rows."""
