"""Each figure in docs/benchmarks.md, measured beside its peers: `python -m benchmarks`."""
