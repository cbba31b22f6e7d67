"""Google's functions: those that the library has, those that are built on it, and those that we lack."""
