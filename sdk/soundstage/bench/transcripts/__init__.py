"""Runs as conversations with tool calls, for fine-tuning and for viewers of trajectories."""
