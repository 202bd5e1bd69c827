"""Furnished rooms from a seed, built from parametric furniture and procedural textures."""

from scenes.rooms.generate import generate_room

__all__ = ["generate_room"]
