"""Recorded runs that are uploaded, checked and stored as episodes."""
