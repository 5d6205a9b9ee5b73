"""All arithmetic that runs on a board, in the Python subset of docs/kernels.md.

CPython runs these files as the reference; the translator turns the same source into C.
"""
