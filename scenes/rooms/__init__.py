"""Furnished rooms from a seed, built from parametric furniture and procedural textures."""

from scenes.rooms.generate import GENERATOR_VERSION, generate_room

__all__ = ["GENERATOR_VERSION", "generate_room"]
