"""A journal's steps as mitmproxy flows: shown in mitmweb, or exported."""
