"""Generated tasks: families that plant a situation in a firm, and the suites that are made of them."""
