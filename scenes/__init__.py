"""Geometry, dataset import, room generation and renderers. Needs no Django."""
