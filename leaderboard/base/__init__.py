"""What every subject needs and that knows no model: locks, storage, keys, mail and rate limits."""
