"""Settings, URLs, the Celery app and the `scout` command."""
