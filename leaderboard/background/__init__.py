"""Work that an act leaves for a worker: jobs, and the notices that jobs mail."""
