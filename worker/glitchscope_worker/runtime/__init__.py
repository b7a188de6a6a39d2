"""The Celery worker, and the process in which it runs each task."""
