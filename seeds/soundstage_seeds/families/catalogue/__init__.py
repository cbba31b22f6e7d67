"""The bundled families, one in each module. Their prompts and phrases are model-written."""
