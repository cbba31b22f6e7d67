"""Claude Code, Codex and Gemini CLI as agents of a bench."""
