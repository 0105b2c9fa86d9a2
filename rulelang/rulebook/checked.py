"""What the compiler found out about a game's text, which its English depends on."""

from __future__ import annotations

from rulelang import Game
from rulelang.engine import compilation_of
from rulelang.errors import Span
from rulelang.runtime.machine import Mode
from rulelang.runtime.types import Type
from rulelang.semantics import unused
from rulelang.semantics.expressions import Expressions
from rulelang.semantics.fold import folding
from rulelang.semantics.ir import Expr, Local
from rulelang.semantics.lower import Lowering
from rulelang.semantics.scope import Scope
from rulelang.semantics.world import World
from rulelang.syntax.nodes import Node, children


class Checked:
    """`types` has each expression and each name that is bound; `locals`, the uses of such names."""

    def __init__(self, game: Game, players: int) -> None:
        world = World(
            compilation_of(game).rules,
            compilation_of(game).options,
            compilation_of(game).values,
            players,
            False,
        )
        world.expressions = recorder = _Recorder(world)
        with folding():
            world.declare()
            Lowering(world, ()).run()
        self.types = recorder.types
        self._formulas = recorder.formulas
        self.locals = recorder.locals
        programs = [
            compilation_of(game).program(Mode(size)) for size in compilation_of(game).table_sizes()
        ]
        self._illegal = {
            problem.span for problem in unused.never_legal(compilation_of(game).rules, programs)
        }
        self._run: set[Span] = {r.span for program in programs for r in program.routines.values()}

    def result_of(self, formula: Node) -> Type:
        with folding():
            return self._formulas.function(formula).body.type

    def is_idle(self, part: Node) -> bool:
        """Whether, with these options, a part has no place in a game at any table size."""
        if part.kind in ("action", "reaction"):
            return part.items[0].span in self._illegal
        return part.kind in ("trigger", "ending") and part.span not in self._run


class _Recorder(Expressions):
    def __init__(self, world: World) -> None:
        super().__init__(world)
        self.types: dict[Node, Type] = {}
        self.locals: set[Node] = set()

    def value(self, node: Node, scope: Scope, hint: Type | None = None) -> Expr:
        expr = super().value(node, scope, hint)
        self.types[node] = expr.type
        if node.kind == "NAME" and node.text != "me" and scope.names.get(node.text) is expr:
            self.locals.add(node)
        return expr

    def binder(self, node: Node, scope: Scope) -> tuple[Local, Expr, Expr]:
        found = super().binder(node, scope)
        head = node.items[0] if node.kind == "filtered" else node
        self.types[head.items[0]] = found[0].type
        return found

    def parameters(self, node: Node | None) -> list[Local]:
        found = super().parameters(node)
        for parameter, local in zip(children(node), found, strict=True):
            self.types[parameter.items[0]] = local.type
        return found
