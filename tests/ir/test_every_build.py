"""What lowering and the passes make of real games is well formed, in every build."""

import attrs
import pytest

import rulelang
from rulelang import bundled, engine
from rulelang.codegen.build import build
from rulelang.ir import nodes as ir
from rulelang.ir.passes.hoisting import hoisted
from rulelang.ir.verify import verify
from rulelang.runtime.machine import Mode
from tests.codegen.programs import generated
from tests.ir.lowering import lowered, verified
from tests.small import rules


def verify_hoisting(program):
    """Put what is hoisted out of each choice back in its guards, as locals bound around them."""

    def with_inputs(choice):
        inputs, guards = hoisted(choice) or ({}, choice.guards)
        for local, value in inputs.items():
            assert choice.local not in value.free
            lets = [ir.Let(guard.test.type, local, value, guard.test) for guard in guards]
            guards = [ir.Guard("", let, choice.span) for let in lets]
        return attrs.evolve(choice, guards=guards)

    def changed(decision):
        rules = [attrs.evolve(r, choices=[*map(with_inputs, r.choices)]) for r in decision.actions]
        return attrs.evolve(decision, actions=rules)

    verify(attrs.evolve(program, decisions={k: changed(d) for k, d in program.decisions.items()}))


def verify_builds(game, mode):
    """Only `explicit` and `traced` leave what is lowered as it is."""
    program = lowered(game, mode)
    for explicit in (False, True):
        verify_hoisting(verified(program, mode._replace(explicit=explicit)))
    # Play compiles only the functions that it calls.
    machine = build(program, game, mode._replace(explicit=mode.claims)).machine
    compile(machine.source(), "<test>", "exec")


@pytest.mark.parametrize("name", bundled.paths("", "classics", "variants"))
def test_bundled_games_and_house_rules_verify(name):
    game = rulelang.load(name)

    verify_builds(game, Mode(game.players[0]))
    verify_builds(game, Mode(game.players[-1], claims=True, traced=True, coverage=True))


@pytest.mark.parametrize("name", bundled.paths("", "classics"))
def test_scenarios_verify(name):
    game = rulelang.load(name)
    # The others are meant for a variant, which they name.
    scenarios = engine.compilation_of(game).claimed_model.scenarios
    names = tuple(name for name, own in scenarios.items() if not own.problems)

    assert names
    verify_builds(game, Mode(game.players[-1], claims=True, scenarios=names))


@pytest.mark.parametrize(
    "use",
    [
        "number + 1",
        "card.value + count(card.zone)",
        "ahead(seat, number)",
        "any([some]) or all([test])",
        "sum(numbers) + max(numbers)",
        "numbers < [1, 2]",
        "highest(x in [numbers] by x) + sorted(x in [numbers] by x)",
    ],
)
def test_uses_of_what_may_be_none_verify(use):
    text = f"""
        var number: int or none = none
        var card: Card or none = none
        var seat: player or none = none
        var some: cards or none = none
        var test: bool or none = none
        var numbers = [1, none]
        action go:
            let used = {use}
    """

    verify_builds(rulelang.loads(rules(text)), Mode(2))


@pytest.mark.parametrize("seed", range(40))
def test_generated_programs_verify(seed):
    verify_builds(rulelang.loads(generated(seed)), Mode(2 + seed % 3, coverage=seed % 2 == 0))
