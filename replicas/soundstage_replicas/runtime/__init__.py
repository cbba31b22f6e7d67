"""An environment while it is open: its steps, its clock, its faults and its tokens."""
