"""What a firm is made of, and how to add to it."""
