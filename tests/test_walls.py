"""The walls between packages stand, and each check notices a breach of its wall."""

import ast
import re
import shutil
import subprocess
import sysconfig
from collections import defaultdict
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
#: Public names that other people's classes and modules begin with an underscore.
NOT_PRIVATE = {"_asdict", "_exit", "_fields", "_make", "_replace"}
#: Packages whose objects are handed to all the others.
SHARED = (Path("."), Path("runtime"))
MAY_SEE_THE_COMPILATION = re.compile(r"engine\.py|rulebook/.*|cli/rulebook\.py|testing/mutants\.py")


def is_private(name):
    return bool(re.match(r"_[A-Za-z]", name)) and name not in NOT_PRIVATE


def is_own(attribute):
    return ast.unparse(attribute.value) in ("self", "cls", "super()")


def trees_of(root):
    paths = sorted((root / "rulelang").rglob("*.py"))
    return {path.relative_to(root / "rulelang"): ast.parse(path.read_bytes()) for path in paths}


def defined_in(tree):
    for node in ast.walk(tree):
        match node:
            case ast.FunctionDef(name=name) | ast.ClassDef(name=name):
                yield name
            case ast.Name(id=name, ctx=ast.Store()):
                yield name
            case ast.Attribute(attr=name, ctx=ast.Store()) if is_own(node):
                yield name


def attributes_used_in(tree):
    for node in ast.walk(tree):
        match node:
            case ast.Attribute(attr=name) if not is_own(node):
                yield name
            case ast.Call(func=ast.Name("getattr" | "setattr" | "hasattr" | "attrgetter")):
                texts = (each.value for each in node.args if isinstance(each, ast.Constant))
                yield from (name for text in texts for name in str(text).split("."))


def imported_from_afar(path, tree):
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom) and (node.module or "").startswith("rulelang"):
            package = Path(*node.module.split(".")[1:]).parent
            yield from (alias.name for alias in node.names if package != path.parent)


def private_names_across_packages(root):
    """A private attribute of another object must be the package's own, and no shared package's."""
    trees, homes = trees_of(root), defaultdict(set)
    for path, tree in trees.items():
        for name in defined_in(tree):
            homes[name].add(path.parent)

    def is_foreign(name, package):
        is_shared = package not in SHARED and not homes[name].isdisjoint(SHARED)
        return package not in homes[name] or is_shared

    found = set()
    for path, tree in trees.items():
        used = (name for name in attributes_used_in(tree) if is_foreign(name, path.parent))
        names = filter(is_private, [*used, *imported_from_afar(path, tree)])
        found |= {f"{path.as_posix()}: {name}" for name in names}
    return found


def users_of_the_compilation(root):
    paths = (path.relative_to(root / "rulelang") for path in (root / "rulelang").rglob("*.py"))
    others = (path for path in paths if not MAY_SEE_THE_COMPILATION.fullmatch(path.as_posix()))
    return {
        p.as_posix() for p in others if b"compilation_of" in (root / "rulelang" / p).read_bytes()
    }


def broken_contracts(root):
    command = [Path(sysconfig.get_path("scripts"), "lint-imports"), "--no-cache"]
    result = subprocess.run(command, cwd=root, capture_output=True, encoding="utf-8", check=False)
    broken = re.findall(r"^(.*) BROKEN", result.stdout, flags=re.MULTILINE)
    assert result.returncode == bool(broken), result.stdout + result.stderr
    return broken


def planted(folder, module, line):
    """A copy of the source, with one more line in one module."""
    shutil.copytree(ROOT / "rulelang", folder / "rulelang", ignore=shutil.ignore_patterns("*.pyc"))
    shutil.copy(ROOT / "pyproject.toml", folder)
    with (folder / "rulelang" / module).open("a", encoding="utf-8") as file:
        file.write(f"\n{line}\n")
    return folder


def test_the_imports_keep_every_contract():
    assert broken_contracts(ROOT) == []


def test_no_package_uses_a_private_name_of_another():
    assert private_names_across_packages(ROOT) == set()


def test_only_the_rulebook_and_the_mutants_see_the_compilation():
    assert users_of_the_compilation(ROOT) == set()


@pytest.mark.parametrize(
    ("module", "line", "contract"),
    [
        ("runtime/view.py", "import rulelang.compiler", "run one way"),
        ("lab/tally.py", "import rulelang.testing.tables", "run one way"),
        ("stray.py", "", "run one way"),
        ("lab/tally.py", "from rulelang.runtime.layout import WHERE", "use only the public API"),
        ("cli/new.py", "import rulelang.game", "use only the public API"),
        ("lab/tally.py", "def later():\n    import rulelang.lab.match", "in a circle"),
        ("runtime/trace.py", "if TYPE_CHECKING:\n    import rulelang.runtime.state", "in a circle"),
        ("cli/play/styles.py", "import rulelang.cli.play.menu", "in a circle"),
        ("runtime/view.py", "from rulelang import Game", "import the public API"),
        ("lab/tally.py", "from rulelang.lab import simulate", "own lists of names"),
        ("cli/flags.py", "from rulelang.cli import main", "what imports them"),
    ],
)
def test_a_planted_import_breaks_its_contract(tmp_path, module, line, contract):
    assert any(contract in name for name in broken_contracts(planted(tmp_path, module, line)))


@pytest.mark.parametrize(
    ("module", "line", "name"),
    [
        ("lab/tally.py", "state._slots[0]", "_slots"),
        ("cli/new.py", "getattr(action, '_run')", "_run"),
        ("testing/plans.py", "action._values", "_values"),  # a function here has that name too
        ("runtime/state.py", "rules._compilation", "_compilation"),
        ("adapters/traits.py", "from rulelang.errors import _helper", "_helper"),
    ],
)
def test_a_planted_private_name_is_found(tmp_path, module, line, name):
    assert private_names_across_packages(planted(tmp_path, module, line)) == {f"{module}: {name}"}


def test_a_planted_use_of_the_compilation_is_found(tmp_path):
    root = planted(tmp_path, "lab/tally.py", "engine.compilation_of(game).machine")

    assert users_of_the_compilation(root) == {"lab/tally.py"}
