"""The machine's side: files, memory, processes, the network and the terminal."""
