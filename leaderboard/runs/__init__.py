"""A run: submitting it, who may see it and act on it, its key, its quota and its status."""
