"""`python -m benchmarks [NAME...]` prints the `rows(data)` of each `bench_NAME.py`."""

import argparse
import importlib
from dataclasses import astuple
from pathlib import Path


def main():
    names = sorted(p.stem.removeprefix("bench_") for p in Path(__file__).parent.glob("bench_*.py"))
    parser = argparse.ArgumentParser(prog="python -m benchmarks")
    parser.add_argument("names", nargs="*", help=f"any of {', '.join(names)}; all by default")
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    options = parser.parse_args()
    print("| Job | occamlab | Peer | Result | Target | Met |\n|---|---|---|---|---|---|")
    for name in options.names or names:
        for row in importlib.import_module(f"benchmarks.bench_{name}").rows(options.data):
            verdict = "" if row.met is None else "yes" if row.met else "**no**"
            print("|", " | ".join([*astuple(row)[:-1], verdict]), "|", flush=True)


if __name__ == "__main__":
    main()
