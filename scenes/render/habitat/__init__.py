"""Habitat-Sim as a renderer of stored scenes, written for its version 0.3."""
