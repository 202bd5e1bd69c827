"""Everything that reads, including who may see what."""
