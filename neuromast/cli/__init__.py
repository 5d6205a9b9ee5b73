"""The command line: `main` parses, and one module carries out each command."""
