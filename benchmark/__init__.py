"""Tracks, the episode loop, model clients and run folders. Needs no Django."""
