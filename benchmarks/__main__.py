"""Run the named benchmarks, or all, and print Markdown tables."""

import argparse
from importlib import import_module

NAMES = [
    "real",
    "simulated",
    "paper",
    "quantising",
    "speed",
    "commands",
    "training",
    "boards",
    "exactness",
]

parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(NAMES))
for name in parser.parse_args().names or NAMES:
    if name not in NAMES:
        parser.error(f"there is no benchmark {name}; choose from {', '.join(NAMES)}")
    import_module(f"benchmarks.{name}").run()
