"""Scout's tracks as tasks of Inspect. Only its entry point imports this package."""
