"""Running an agent over a suite, and reporting the results."""
