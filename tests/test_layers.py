import ast
from pathlib import Path

import rockburst


def test_the_domain_imports_neither_the_experiments_nor_hydra():
    imported = set()
    for file in Path(rockburst.__file__).parent.rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_text("utf-8"))):
            if isinstance(node, ast.Import):
                imported |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                imported.add(node.module or "")
    packages = {name.partition(".")[0] for name in imported}
    assert "numpy" in packages
    assert not packages & {"experiments", "conf", "hydra", "omegaconf"}
