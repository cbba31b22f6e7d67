"""Drafting tasks, and checking them."""
