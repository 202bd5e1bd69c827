"""Rate limits. docs/security.md has their table."""
