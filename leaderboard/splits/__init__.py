"""The database's index of splits."""
