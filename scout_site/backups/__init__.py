"""`scout backup` and `scout restore`. docs/backups.md describes the folder that they share."""
