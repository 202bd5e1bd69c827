"""AI2-THOR as the source and the renderer of its own rooms, written for its version 5.0."""
