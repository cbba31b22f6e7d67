"""What solutions read and write the APIs with. It needs only the standard library, so that it starts quickly."""
