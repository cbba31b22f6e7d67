"""Writing documents in other formats."""
