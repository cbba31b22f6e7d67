"""The one way in which an agent meets a task: open, brief, act, end."""
