"""The project's own rules: what is imported and shipped, and that the engine knows no game."""

import ast
import re
import subprocess
import sys
import tomllib
from pathlib import Path

ROOT = Path(__file__).parent.parent
SOURCES = sorted((ROOT / "rulelang").rglob("*.py"))

GAME_WORDS = """
monopoly hashtag dabash rent hotel house jail mortgage auction bankrupt bankruptcy railroad utility
boardwalk salary birthday sly poker kuhn leduc goofspiel hearts spades trump trick tictactoe ante
""".split()


def tree_of(path):
    return ast.parse(path.read_text(encoding="utf-8"))


def test_loading_and_playing_import_no_optional_library():
    script = (
        "import sys, rulelang; rulelang.load('kuhn_poker').start().playout();"
        "import rulelang.cli as cli; [cli.main.get_command(None, name) for name in cli._COMMANDS];"
        "print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    optional = "hypothesis pytest numpy scipy matplotlib dask pettingzoo pyspiel".split()

    assert "rulelang.cli.play" in loaded
    assert not set(optional) & set(loaded)


def game_words_in(names):
    words = {w.lower() for name in names for w in re.findall(r"[A-Z]?[a-z]+|[A-Z]+", name)}
    return {word for word in words if word in GAME_WORDS or word.removesuffix("s") in GAME_WORDS}


def identifiers_of(path):
    yield path.stem
    for node in ast.walk(tree_of(path)):
        for field in ("id", "attr", "name", "arg", "asname"):
            if isinstance(name := getattr(node, field, None), str):
                yield name


def test_no_identifier_belongs_to_one_game():
    found = {path.name: words for path in SOURCES if (words := game_words_in(identifiers_of(path)))}

    assert found.pop("openspiel.py") == {"utility"}  # OpenSpiel's word for a score
    assert not found
    assert game_words_in(["pay_rents", "JailCard", "parent"]) == {"rents", "jail"}


def test_no_keyword_belongs_to_one_game():
    grammar = re.sub(r"//.*", "", (ROOT / "grammar/rulelang.lark").read_text(encoding="utf-8"))

    assert not game_words_in(re.findall(r"\w+", grammar))


def test_the_wheel_would_hold_every_package():
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    packages = {".".join(path.parent.relative_to(ROOT).parts) for path in SOURCES}
    packages.remove("rulelang.testing.plugin")  # shipped as pytest_rulelang, to import quickly

    assert packages <= set(settings["tool"]["setuptools"]["packages"])


def test_the_readme_links_to_every_page_and_to_nothing_missing():
    links = set(re.findall(r"\]\(([^)#:]+)\)", (ROOT / "README.md").read_text(encoding="utf-8")))
    pages = {f"docs/{page.name}" for page in ROOT.glob("docs/*.md")} - {"docs/index.md"}

    assert pages <= links
    assert not [link for link in links if not (ROOT / link).exists()]


def test_a_checkout_finds_its_games_without_an_editable_install():
    # Without `site`, the libraries can be imported, but an editable install's finder is not run.
    script = f"import sys; sys.path += {sys.path!r}; import rulelang; rulelang.load('hearts')"
    script += "; print(rulelang.__file__, [m for m in sys.modules if 'editable' in m])"

    printed = subprocess.check_output([sys.executable, "-S", "-c", script], cwd=ROOT, text=True)

    assert printed == f"{ROOT / 'rulelang' / '__init__.py'} []\n"


def test_nothing_says_to_install_rulelang_from_an_index():
    pages = [*SOURCES, *ROOT.glob("docs/**/*.md"), ROOT / "README.md"]
    by_name = re.compile(r"install ['\"]?rulelang\[|pip install ['\"]?rulelang")

    assert not [page.name for page in pages if by_name.search(page.read_text(encoding="utf-8"))]


def test_pettingzoo_is_new_enough_for_the_adapter():
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))

    assert settings["project"]["optional-dependencies"]["pettingzoo"] == ["pettingzoo>=1.24.3"]
