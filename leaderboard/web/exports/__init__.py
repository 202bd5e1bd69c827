"""A board, or one run, in forms that leave the site: tables, citations and badges."""
