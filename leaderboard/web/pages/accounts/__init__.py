"""Pages for signing in, and for an account and its team."""
