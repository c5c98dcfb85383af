"""Speaks both of benchledger's protocols for solve.py: main.py POINT_DIRECTORY"""
import itertools
import json
import sys
import time
from pathlib import Path

from solve import solve


def read(folder):
    return {path.stem: path.read_bytes() for path in folder.glob("*.bin")}


def answer_cases(root, manifest, point):
    """The point-directory protocol: answer each case, and say what it took."""
    rows = []
    report = root / "out/results.json"
    report.write_text(json.dumps({"cases": rows}))
    for i in range(manifest["cases"]):
        inputs = read(root / f"cases/{i:06}")
        start = time.perf_counter()
        results = solve(point, inputs)
        seconds = time.perf_counter() - start
        (root / f"out/{i:06}").mkdir()
        for name, data in results.items():
            (root / f"out/{i:06}/{name}.bin").write_bytes(data)
        rows.append({"i": i, "seconds": seconds, "status": "ok"})
        report.write_text(json.dumps({"cases": rows}))


def load(root, manifest):
    """Returns the inputs of every combination of samples, the last argument varying fastest."""
    files, samples = read(root / "in"), []
    for argument, count in zip(manifest["arguments"], manifest["counts"]):
        name, data = argument["name"], files[argument["name"]]
        size = len(data) // count
        samples.append([(name, data[i * size:(i + 1) * size]) for i in range(count)])
    return [dict(combination) for combination in itertools.product(*samples)]


def serve(root, manifest, point):
    """The line protocol: do as asked, while benchledger keeps the time."""
    replies, sys.stdout = sys.stdout, sys.stderr  # so that a print in solve is no reply
    held = {}
    for line in sys.stdin:
        verb, handle, *new = line.split()
        if verb == "operate":
            held[new[0]] = [solve(point, inputs) for inputs in held[handle]]
        elif verb == "destroy":
            del held[handle]
        elif verb == "load":
            held[handle] = load(root, manifest)
        elif verb == "store":
            for name in held[handle][0]:
                (root / f"out/{name}.bin").write_bytes(b"".join(results[name] for results in held[handle]))
        replies.write("ok\n")
        replies.flush()


def main():
    root = Path(sys.argv[1])
    manifest = json.loads((root / "manifest.json").read_text())
    point = {**manifest["point"], **manifest["derived"], **read(root / "point")}
    (serve if "category" in manifest else answer_cases)(root, manifest, point)


if __name__ == "__main__":
    main()
