"""From a float network to what runs: the quantiser, the translator and the native build."""
