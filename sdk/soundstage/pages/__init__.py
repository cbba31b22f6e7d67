"""What people read about a run, in a terminal or a browser."""
