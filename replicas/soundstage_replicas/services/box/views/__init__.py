"""Rows as Box's resources."""
