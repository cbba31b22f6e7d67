"""The kinds of request in a batchUpdate."""
