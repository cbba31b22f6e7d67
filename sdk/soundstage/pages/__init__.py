"""Self-contained HTML pages. Importing a module of this package loads Jinja, so commands do it when they need it."""
