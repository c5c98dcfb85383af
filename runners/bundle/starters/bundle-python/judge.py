"""Makes inputs, knows the right answer and judges: judge.py COMMAND CASE_FOLDER..."""
import hashlib
import json
import struct
import sys
from pathlib import Path


def generate(folder, case):
    """Writes in/<argument>.bin. The same point and seed must always give the same bytes."""
    for name in "a", "b":
        stream = hashlib.shake_128(f"{case['spec']}|{case['seed']}|{name}".encode())
        (folder / "in" / f"{name}.bin").write_bytes(stream.digest(8 * case["point"]["N"]))


def oracle(folder, case):
    """Writes expected/<result>.bin."""
    vector = struct.Struct(f"<{case['point']['N']}Q")
    a = vector.unpack((folder / "in/a.bin").read_bytes())
    b = vector.unpack((folder / "in/b.bin").read_bytes())
    c = sum(x * y for x, y in zip(a, b)) % 2**64
    (folder / "expected/c.bin").write_bytes(struct.pack("<Q", c))


def verify(folder, case):
    """Writes verdict.json. The solution's out/<result>.bin is known to have the right size."""
    passed = (folder / "out/c.bin").read_bytes() == (folder / "expected/c.bin").read_bytes()
    verdict = {"passed": passed, "note": "" if passed else "wrong answer: c differs"}
    (folder / "verdict.json").write_text(json.dumps(verdict))


if __name__ == "__main__":
    command = {"generate": generate, "oracle": oracle, "verify": verify}[sys.argv[1]]
    for path in map(Path, sys.argv[2:]):
        command(path, json.loads((path / "case.json").read_text()))
