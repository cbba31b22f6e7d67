"""Tasks as their authors and runners see them: loading, checking and drafting."""
