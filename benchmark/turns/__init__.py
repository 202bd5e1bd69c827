"""Reading an episode back from its recorded turns."""
