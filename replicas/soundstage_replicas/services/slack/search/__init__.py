"""Slack's search language, and the messages and files that it is tried on."""
