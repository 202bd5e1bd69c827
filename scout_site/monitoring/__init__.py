"""What a host watches: health, metrics and logs."""
