"""Settings, URLs, the Celery app and the `scout` command."""

import scoutkit  # noqa: F401 - It keeps a user's benchmark.py or scenes/ from hiding our packages.
