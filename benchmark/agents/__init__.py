"""Agents: players in plain Python, which are handed observations and return actions."""
