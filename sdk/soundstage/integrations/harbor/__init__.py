"""Tasks in Harbor's format, and the sidecar that runs them. Neither needs Harbor itself."""
