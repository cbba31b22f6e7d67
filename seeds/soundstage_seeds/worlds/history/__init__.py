"""The months that a firm has behind it."""
