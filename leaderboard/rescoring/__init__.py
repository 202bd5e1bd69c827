"""Scoring a board again beside its current scores, and switching to the result."""
