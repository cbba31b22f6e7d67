"""Spreadsheet files to and from plain tables: what Drive converts, and what it exports."""
