"""The book's widgets, one to a module, drawn with the shared pieces in `parts`."""
