"""Everything that writes. A change to a run starts by locking its submission's row."""
