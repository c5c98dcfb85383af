"""Makes pytest import the project from the tree that is measured, and list its benchmarks or run one."""

import importlib.machinery
import json
import os
import sys
import sysconfig
from pathlib import Path
from urllib.parse import unquote, urlparse

import pytest

TASK = json.loads(os.environ["PYTEST_BENCHLEDGER"])
TOP, HOME, OUT = (Path(TASK[name]).resolve() for name in ("top", "home", "out"))
ONLY = TASK.get("only")


def within(folder, path):
    return folder == path or folder in path.parents


STANDARD = {Path(sysconfig.get_path(name)).resolve() for name in ("stdlib", "platstdlib")}
# A virtual environment may lie in the checkout, and is no part of the project.
ENVIRONMENTS = {p for p in (Path(sys.prefix).resolve(), Path(sys.base_prefix).resolve()) if not within(p, HOME)}
# Where the tree has its top-level packages.
ROOTS = [p for d in (Path.cwd().resolve(), TOP) for p in (d / "src", d)]


def installed(path):
    return "site-packages" in path.parts or "dist-packages" in path.parts


def counterpart(path):
    """Returns the tree's path for one among the sources in the user's checkout, and otherwise None."""
    if not within(HOME, path) or installed(path) or any(within(d, path) for d in (TOP, OUT, *STANDARD, *ENVIRONMENTS)):
        return None
    return TOP / path.relative_to(HOME)


def copied_from_home():
    """Yields the files that pip copied from the user's checkout, as it does without --editable."""
    for folder in filter(installed, map(Path, sys.path)):
        for note in folder.glob("*.dist-info/direct_url.json"):
            url = urlparse(json.loads(note.read_text("utf-8")).get("url", ""))
            source = Path(unquote(url.path).lstrip("/" if os.name == "nt" else "")).resolve()
            # A wheel that is kept in the checkout is somebody else's, unless it was built there.
            if url.scheme == "file" and counterpart(source) and (source.is_dir() or "dist" in source.parts):
                for line in (note.parent / "RECORD").read_text("utf-8").splitlines():
                    if not line.startswith(("..", "_editable", "__editable__")):
                        yield folder.resolve() / line.rsplit(",", 2)[0]


def stray(name, file):
    """If a module is the project's but not the tree's, returns the folders where the tree may have it."""
    path = Path(file).resolve()
    own = counterpart(path)
    if own:
        return [own.parent.parent if own.stem == "__init__" else own.parent]
    if within(TOP, path) or not installed(path) and any(within(d, path) for d in STANDARD):
        return None
    parents = name.split(".")[:-1]
    folders = [root.joinpath(*parents) for root in ROOTS]
    if path in COPIED:
        return folders
    return [d for d in folders if not parents and (d / name / "__init__.py").is_file()] or None


def complaint(name, file):
    return f"{name} comes from {file}, and not from the tree that is measured; {TASK['advice']}"


class TreeFinder:
    """Asks the other finders, and takes from the tree what they find of the project elsewhere."""

    def find_spec(self, name, path=None, target=None):
        others = (f for f in list(sys.meta_path) if f is not self and hasattr(f, "find_spec"))
        spec = next(filter(None, (f.find_spec(name, path, target) for f in others)), None)
        folders = spec and spec.has_location and stray(name, spec.origin)
        if not folders:
            return spec
        own = importlib.machinery.PathFinder.find_spec(name, [str(d) for d in folders])
        if own is None or not own.has_location:
            # Not an ImportError, after which a project may go on without its compiled part.
            raise RuntimeError(complaint(name, spec.origin))
        return own


def with_counterparts(folders):
    for folder in folders:
        own = folder and counterpart(Path(folder).resolve())
        yield str(own) if own and own.is_dir() else folder


def prove():
    """Fails if anything of the project was loaded past the finder, as by its path or before this plugin."""
    for name, module in list(sys.modules.items()) if TOP != HOME else ():
        # A lazy module would be loaded by asking it in the usual way.
        file = object.__getattribute__(module, "__dict__").get("__file__") if isinstance(module, type(sys)) else None
        if isinstance(file, str) and name != "__main__" and stray(name, file):
            raise pytest.UsageError(complaint(name, file))


if TOP != HOME:
    COPIED = set(copied_from_home())
    sys.path[:] = with_counterparts(sys.path)
    # For the processes that a benchmark starts.
    inherited = list(with_counterparts(os.environ["PYTHONPATH"].split(os.pathsep)))
    sources = [d for d in sys.path if d and within(TOP, Path(d).resolve()) and not installed(Path(d))]
    os.environ["PYTHONPATH"] = os.pathsep.join(dict.fromkeys(inherited + sources))
    sys.meta_path.insert(0, TreeFinder())


@pytest.hookimpl(tryfirst=True)
def pytest_configure(config):
    # These may come from the project's settings too. Each writes a file or reads an earlier run.
    for name in ("save", "autosave", "compare_fail"):
        setattr(config.option, "benchmark_" + name, None)
    config.option.benchmark_compare = []
    config.option.benchmark_histogram = []
    config.option.xmlpath = None
    if ONLY:
        # It takes a second to describe the processor, and git is asked about the commit.
        plugin = sys.modules["pytest_benchmark.plugin"]
        plugin.get_cpu_info = dict
        plugin.get_commit_info = lambda *_: {"id": "unversioned"}
        # Collect one file, unless its tests are named after the arguments.
        if ONLY["file"]:
            config.args[:] = [ONLY["file"]]


def pytest_sessionstart():
    # An earlier run's results must not stand for a benchmark that is skipped. Old versions have opened the file by now.
    if os.path.exists(TASK["results"]):
        os.truncate(TASK["results"], 0)


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    if ONLY:
        items[:] = [item for item in items if item.nodeid == ONLY["id"]][:1]
        for item in items:
            # A marker's settings come before the command's.
            marker = item.get_closest_marker("benchmark")
            settings = dict(marker.kwargs if marker else {}, max_time=TASK["seconds"], min_rounds=1)
            item.add_marker(pytest.mark.benchmark(**settings), append=False)


def pytest_collection_finish(session):
    prove()
    if "list" in TASK:
        root = Path(str(session.config.rootdir))
        found = []
        for item in session.items:
            if "benchmark" in getattr(item, "fixturenames", ()) and not item.get_closest_marker("skip"):
                file = root / item.nodeid.split("::")[0]
                found.append({"id": item.nodeid, "file": str(file) if file.is_file() else ""})
        Path(TASK["list"]).write_text(json.dumps(found), "utf-8")


@pytest.hookimpl(hookwrapper=True)
def pytest_runtestloop():
    yield
    prove()
