"""An open data folder, and what is done with the runs in it: replaying, saving, moving and pruning."""
