"""Celery tasks and the threads that keep a worker's leases."""
