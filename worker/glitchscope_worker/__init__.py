"""The worker: Celery app, pipeline stages, file readers and the science."""
