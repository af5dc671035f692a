"""The machine's side: the cache folder, memory, and files that are written whole."""
