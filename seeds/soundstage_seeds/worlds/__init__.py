"""The generator of worlds: it builds a model of a firm, of which each service then writes its view as a seed."""
