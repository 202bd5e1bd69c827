"""Leaderboards, comparisons and their exports."""
