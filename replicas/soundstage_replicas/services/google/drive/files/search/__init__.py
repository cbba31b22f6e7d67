"""Finding files: the grammar of `q`, its terms, and the order of a list."""
