"""Every category of object, each a function that assembles one from parts. Lengths are in metres."""
