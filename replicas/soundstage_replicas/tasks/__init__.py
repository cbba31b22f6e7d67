"""Tasks: a prompt, the world that it is given in, and what counts as doing it."""
