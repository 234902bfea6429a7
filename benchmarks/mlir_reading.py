#!/usr/bin/env python3
"""Times `tosaref info` on MLIR text: 200 MB of hexadecimal weights, and long chains of operators.

benchmarks/mlir_reading.py build/bin/tosaref
"""

import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path


def write_chain(path: Path, operators: int, elements: int) -> None:
    """Each ADD has a constant of its own."""
    kind = f"tensor<{elements}xi32>"
    with path.open("w", encoding="utf-8") as file:
        print(f"func.func @main(%sum0: {kind}) -> {kind} {{", file=file)
        for i in range(operators):
            digits = random.randbytes(4 * elements).hex().upper()
            print(f'%c{i} = arith.constant dense<"0x{digits}"> : {kind}', file=file)
            print(f"%sum{i + 1} = tosa.add %sum{i}, %c{i} : ({kind}, {kind}) -> {kind}", file=file)
        print(f"return %sum{operators} : {kind}\n}}", file=file)


def seconds_and_peak(tosaref: str, path: Path) -> tuple[float, int]:
    start = time.perf_counter()
    with subprocess.Popen([tosaref, "info", path], stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        sys.exit(f"{tosaref} has failed")
    return time.perf_counter() - start, 1024 * usage.ru_maxrss


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "chain.mlir")
        for operators, elements in (100, 250_000), (20_000, 4), (200_000, 4):
            write_chain(path, operators, elements)
            size = path.stat().st_size
            seconds, peak = min(seconds_and_peak(sys.argv[1], path) for _ in range(3))
            print(
                f"{operators} ADDs in {size / 1e6:.0f} MB: {seconds:.2f} s, "
                f"{size / 1e6 / seconds:.0f} MB/s, a peak of {peak / size:.1f} times the file"
            )


if __name__ == "__main__":
    main()
