"""Habitat-Sim and AI2-THOR behind the renderers' interface. Neither has been run: see docs/simulators.md."""
