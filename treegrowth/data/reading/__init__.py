"""From the bytes of a file, as researchers save them, to checked tables."""
