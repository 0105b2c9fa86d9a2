"""The bundled games, as rules files."""
