"""The site as a whole: what its machines must share, its secret key and its load."""
