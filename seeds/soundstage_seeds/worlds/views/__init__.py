"""A firm as the rows of each service. Rows are written in the order of time, whenever they were added."""
