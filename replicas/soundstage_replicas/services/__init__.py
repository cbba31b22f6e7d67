"""The bundled services. Each is written as a plug-in is: it imports only `plugin`, and has an entry point."""
