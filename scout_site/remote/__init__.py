"""Talking to a site from a user's machine. Needs no Django."""
