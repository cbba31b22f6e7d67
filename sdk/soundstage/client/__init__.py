"""What a server holds, as objects: environments, runs and tasks."""
