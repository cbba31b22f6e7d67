"""Rows as Slack's replies show them. A view of a page reads what it needs once, not once for each row."""
