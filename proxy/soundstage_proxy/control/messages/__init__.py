"""The control API's requests and replies. Names are snake_case in Python and camelCase on the wire."""
