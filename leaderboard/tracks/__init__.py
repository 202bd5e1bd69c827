"""The pages of the built-in tracks."""
