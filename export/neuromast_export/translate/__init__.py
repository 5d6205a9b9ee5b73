"""Translate kernels: `subset` checks the source, and a renderer writes it for one target."""
