"""The question track's own pages and figures."""
