"""The Drive API: files, who may open them, and what is said about them."""
