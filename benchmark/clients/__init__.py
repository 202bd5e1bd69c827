"""Model clients: thin adapters for each API format over one guarded HTTP client."""
