"""The Django app: submissions, the episode queue, standings, pages and the API."""
