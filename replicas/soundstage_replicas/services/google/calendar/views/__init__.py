"""Rows as Google's resources."""
