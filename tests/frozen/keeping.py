"""What a release promised: saved games, rules files, seeded games and public names.

    python -m tests.frozen.keeping

adds what is new to the files in this folder, and never changes or drops what they already hold.
"""

import importlib
import inspect
import json
from pathlib import Path

import rulelang
from rulelang import bundled, engine
from rulelang.cli import main as command_line
from rulelang.runtime.machine import Mode
from rulelang.syntax import ast
from rulelang.variants.parts import keyword, named_lines
from tests.frozen import digests

HERE = Path(__file__).parent
NAMES = HERE / "public_names.txt"
RESULTS = HERE / "results.json"
MODULES = ("", ".testing", ".lab", ".adapters.pettingzoo", ".adapters.openspiel", ".adapters.batch")


def facts(state):
    return {
        "actions so far": len(state.history),
        "legal": " | ".join(state.actions),
        "turns": state.turns,
        "ending": state.ending,
        "winners": " ".join(map(str, state.winners)),
        "scores": " ".join(map(str, state.scores)),
    }


def result_of(path):
    """The facts of a saved game, or of a seeded game of a rules file, and of its playout."""
    if path.suffix == ".json":
        state = rulelang.from_json(path.read_text(encoding="utf-8"))
    else:
        state = rulelang.load(path).start(3, seed=1)
    return [facts(state), facts(state.playout(seed=2))]


def kept_files():
    rules = (path for path in HERE.glob("syntax_*/*.rules") if _is_playable(path))
    return {
        path.relative_to(HERE).as_posix(): path
        for path in sorted([*HERE.glob("format_*/*.json"), *rules])
    }


def _is_playable(path):
    return path.read_text(encoding="utf-8").startswith(("game", "variant"))


def _halfway(state, most=400):
    steps = state.playout(seed=1).history[len(state.history) :]
    for action in steps[: min(most, len(steps) // 2)]:
        state = state.apply(action)
    return state


def _samples():
    for name in bundled.paths("", "classics"):
        game = rulelang.load(name)
        yield name, _halfway(game.start(seed=1))
        size = game.players[:2][-1]
        names = ["North", "East", "South", "West", "Dealer"][:size]
        yield name, _halfway(game.start(size, chance="secure", names=names), 40).resign(1)
    yield "spreadsheets", _halfway(rulelang.load(HERE / "syntax_2/family.rules").start(seed=1))
    stack = {"variants": ["tycoon", "insurance"], "options": {"hand_limit": 9}}
    yield "variants", _halfway(rulelang.load("monopoly_deal", **stack).start(3, seed=1))
    yield "explicit_chance", _halfway(rulelang.load("leduc_poker").start(chance="explicit"))
    bazaar = rulelang.load(HERE / "syntax_1/bazaar.rules")
    yield "redeal", _halfway(_halfway(bazaar.start(3, seed=1)).resample(0, seed=1))
    name = "a sale is paid in cash first"
    build = engine.build(bazaar, Mode(3, claims=True, scenarios=(name,)))
    yield "scenario", _halfway(build.start(1, name))


def _callable_names(name, function):
    yield name
    if inspect.isfunction(function):
        for place, parameter in enumerate(inspect.signature(function).parameters.values()):
            is_placed = parameter.kind is not parameter.KEYWORD_ONLY
            if parameter.name != "self":
                yield f"{name}({parameter.name}{f', at {place}' * is_placed})"


def _python_names():
    for module in map(importlib.import_module, (f"rulelang{end}" for end in MODULES)):
        for name in module.__all__:
            value, name = getattr(module, name), f"{module.__name__}.{name}"
            yield from _callable_names(name, value)
            for member, inner in vars(value).items() if inspect.isclass(value) else ():
                if not member.startswith("_"):
                    yield from _callable_names(f"{name}.{member}", inner)


def _command_names():
    for name in command_line.list_commands(None):
        for parameter in command_line.get_command(None, name).params:
            if not getattr(parameter, "hidden", False):
                yield from (f"rulelang {name} {flag}" for flag in parameter.opts)


def _names_in(game):
    """Each part, named line and name that `extend` sees, with the file that declares it."""
    for (_, name), part in engine.compilation_of(game).claimed_rules.parts.items():
        if not isinstance(part, ast.Require) or part.name:
            title = f"{keyword(part)} {name or keyword(part)}"
            yield title, part.span.source
            for line, node in named_lines(part):
                yield f"{title} > {line}", node.span.source
            for place, node in _seen_by_extend(part, title):
                yield f"{place} sees {node.name.text}", node.span.source


def _seen_by_extend(part, title):
    """The declarations in sight at the end of a part, and of each named block inside it."""

    def visit(node, outer):
        """Return what `node` leaves in sight: a step's names outlive it, as do a `let`'s."""
        if isinstance(node, ast.Let) or (isinstance(node, ast.Draw | ast.Look) and node.name):
            return [node]
        if isinstance(node, ast.Chooses):
            return [node.pick.what]
        seen = [] if isinstance(node, ast.Phase) else list(outer)
        for item in node.children():
            if isinstance(item, ast.Parameter | ast.Binder):
                seen.append(item)
            elif isinstance(item, ast.Block):
                inner = list(seen)
                for line in item.items:
                    inner += visit(line, inner)
                if isinstance(node, ast.Step | ast.Phase | ast.Case | ast.Deliver):
                    found.extend((f"{title} > {node.name.text}", name) for name in inner)
                elif node is part:
                    # What is added to a formula goes first, and so sees only its parameters.
                    in_sight = seen if isinstance(node, ast.Define | ast.Measure) else inner
                    found.extend((title, name) for name in in_sight)
        return inner[len(seen) :] if isinstance(node, ast.Step) else []

    found = []
    visit(part, [])
    return found


def _part_names():
    """A variant may use any bundled file, all names of a game, and those that a house rule adds."""
    yield from (f"bundled {name}" for name in bundled.paths())
    for name in bundled.paths("", "classics"):
        yield from (f"{name}: {part}" for part, _ in _names_in(rulelang.load(name)))
    for name in bundled.paths("variants"):
        for part, source in _names_in(rulelang.load(name)):
            if Path(source.name).name in (f"{name}.rules", f"{name}{bundled.CLAIMS_SUFFIX}"):
                yield f"{name}: {part}"


def public_names():
    return {*_python_names(), *_command_names(), *_part_names()}


def main():
    for name, state in _samples():
        folder = HERE / f"format_{json.loads(state.to_json())['version']}"
        folder.mkdir(exist_ok=True)
        if not (path := folder / f"{name}.json").exists():
            path.write_text(state.to_json(), encoding="utf-8")
    results = json.loads(RESULTS.read_text(encoding="utf-8")) if RESULTS.exists() else {}
    results |= {name: result_of(path) for name, path in kept_files().items() if name not in results}
    RESULTS.write_text(json.dumps(results, indent=1) + "\n", encoding="utf-8")
    names = NAMES.read_text(encoding="utf-8").splitlines() if NAMES.exists() else []
    NAMES.write_text("\n".join(sorted({*names, *public_names()})) + "\n", encoding="utf-8")
    digests.keep()


if __name__ == "__main__":
    main()
