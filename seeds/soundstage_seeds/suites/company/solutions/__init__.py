"""Model-written solutions. Each reads its prompt, and finds its facts through the APIs."""
