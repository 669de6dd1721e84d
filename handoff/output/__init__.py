"""Values written out: for a page, the terminal or a file."""
