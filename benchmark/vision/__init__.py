"""Models that run in this process. Their packages, the `vision` extra, are imported only when one loads."""
