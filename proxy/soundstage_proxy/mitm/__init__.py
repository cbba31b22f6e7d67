"""Our part of mitmproxy: the addon, the engine that drives it, and their layers."""
