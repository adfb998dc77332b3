"""The Celery worker, which claims jobs from the database and runs them."""
