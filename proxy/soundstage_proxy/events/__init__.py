"""Delivering events to the receivers that may have them."""
