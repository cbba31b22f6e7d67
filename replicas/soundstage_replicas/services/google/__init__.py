"""Google's APIs, a folder for each, and what they share."""
