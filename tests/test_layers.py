import ast
import subprocess
import sys
from pathlib import Path

import qgen

LAYERS = [
    "__init__ __main__",
    "cli",
    "server training generation",
    "generator",
    "quiz preprocess",
    "decoding",
    "bundle",
    "model search",
    "features",
    "readers writers scoring",
    "text",
    "storage distributed devices memory",
    "records config",
    "errors",
]
DEPTH = {name: depth for depth, line in enumerate(LAYERS) for name in line.split()}


def imported(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{path} has a relative import"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def test_imports_point_only_downward():
    root = Path(qgen.__file__).parent
    for path in root.rglob("*.py"):
        home = path.relative_to(root).parts[0].removesuffix(".py")
        for name in imported(path):
            if name.startswith("qgen.") and (target := name.split(".")[1]) != home:
                assert DEPTH[target] > DEPTH[home], f"{path} imports {name}"


def test_help_does_not_import_torch():
    code = "import sys, qgen.cli; qgen.cli.build_app(); sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
