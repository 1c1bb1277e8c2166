"""`groundmt check`: `readiness.py` says what can run, and `description.py` what the files hold."""
