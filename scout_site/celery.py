from celery import Celery

app = Celery("scout", fixups=[])  # Celery's Django fixup manages connections that our tasks never open.
app.config_from_object("django.conf:settings", namespace="CELERY")
