"""What a person needs to know about a run, for the terminal and the HTML page alike. Nothing here escapes text."""
