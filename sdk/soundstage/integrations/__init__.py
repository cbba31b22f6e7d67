"""Adapters to agent frameworks. Each module needs its own extra, so this package imports none of them."""
