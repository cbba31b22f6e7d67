"""What is stored: the journal, templates and their databases, and the contract with a service."""
