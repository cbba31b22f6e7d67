"""Connections outside mitmproxy: the gateway, the resolver, the sidecar, and what may be dialled."""
