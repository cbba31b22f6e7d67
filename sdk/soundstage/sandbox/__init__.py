"""What a command is given, and how it is kept from the rest: the seal, processes and bots."""
