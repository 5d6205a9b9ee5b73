"""Each format turns a model and a name into files, by their paths within a folder."""
