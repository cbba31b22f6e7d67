"""Formulas: their references, their values, and keeping those up to date."""
