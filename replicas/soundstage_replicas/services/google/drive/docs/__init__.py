"""The Docs API, and the text of documents."""
