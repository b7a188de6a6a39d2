"""Arrays in, arrays out. Nothing here knows of SQL, Celery or HTTP."""
