"""Runs on one machine, kept in the official harness's folder layout."""
