"""Documents as rows, written so that a diff shows what a person would say has changed."""
