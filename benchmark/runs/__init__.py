"""Runs on one machine, kept in the reference's folder layout."""
