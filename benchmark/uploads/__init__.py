"""Runs that were recorded elsewhere: their archives, their files, and replaying them."""
