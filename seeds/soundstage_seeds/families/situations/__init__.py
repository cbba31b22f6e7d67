"""Parts of situations that several families plant, each with the way in which a solution reads it back."""
