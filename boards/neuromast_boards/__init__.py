"""A TOML profile for each board, and the files that run on boards. It holds no code of its own."""
