"""Shapes, lights and poses in memory."""
