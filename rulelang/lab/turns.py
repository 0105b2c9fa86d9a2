"""Tree search for games with a standing: play out the turn, then judge by the standing.

An edge is a whole action, finished as the greedy bot would finish it, and the greedy bot's order of
preference guides the search. Random play to the end would say little about such games, slowly.
"""

from __future__ import annotations

import math
from collections.abc import Hashable, Sequence
from typing import TYPE_CHECKING

from rulelang.lab.greedy import lines_from, ranked
from rulelang.lab.lookahead import DECISIVE, Choice, Line, Lookahead, uses_chance, worth
from rulelang.lab.sight import Paths, Sight
from rulelang.lab.situation import Situation
from rulelang.runtime.chance import Generator

if TYPE_CHECKING:
    from rulelang.runtime.actions import Action
    from rulelang.runtime.state import State

#: Iterations for each sampled state. Samples are used again, since their lines are then known.
_PER_SAMPLE = 25
#: The search looks as many whole turns ahead as hold about this many decisions.
_SPAN = 4
_DEEPEST = 12
_EXPLORATION = 3.0


class _Edge:
    def __init__(self, action: Action, plan: Sequence[Choice], prior: float) -> None:
        self.action = action
        self.plan = plan
        self.prior = prior
        self.visits = 0
        #: For each sample in which it was tried: the state after it, and the node there, if any.
        self.ends: dict[int, tuple[State, _Node | None]] = {}
        #: What it is worth to each seat, in each of those samples.
        self.values: dict[int, Sequence[float]] = {}


class _Node:
    def __init__(self, seat: int, edges: list[_Edge]) -> None:
        self.seat = seat
        self.edges = edges
        self.best = edges[0]
        self.visits = 0


def search_by_standing(
    situation: Situation, iterations: int, plan: Sequence[Choice] | None
) -> tuple[Action, Sequence[Choice]]:
    """The best action found, and how the seat means to finish it."""
    worlds = [situation.sample() for _ in range(max(1, iterations // _PER_SAMPLE))]
    tree = _Tree(worlds, Generator(situation._seed), plan)
    for _ in range(iterations if len(tree.root.edges) > 1 else 0):
        tree.iterate()
    return tree.root.best.action, tree.root.best.plan


class _Tree:
    def __init__(
        self, worlds: list[State], generator: Generator, plan: Sequence[Choice] | None
    ) -> None:
        world = worlds[0]
        self._worlds = worlds
        self._generator = generator
        self._sight = Sight(world)
        self._looks = [Lookahead(seat, generator) for seat in range(world.players)]
        pace = (len(world.history) + _SPAN) / (world.turns + 1)
        self._horizon = world.turns + max(1, round(_SPAN / pace))
        self._nodes: dict[Hashable, _Node] = {}
        self._lines: dict[tuple[_Edge, int], Line] = {}
        #: The size of a typical gain, and the most that a win counts for.
        self._unit = 1.0
        self.root = self._grown(world, 0, plan)
        gains = [abs(line.value - worth(world, self.root.seat)) for line in self._lines.values()]
        gains = [gain for gain in gains if 0 < gain < DECISIVE / 2]
        self._unit = sum(gains) / len(gains) if gains else 1.0

    def iterate(self) -> None:
        edge = self._select(self.root)
        sample = edge.visits % len(self._worlds)
        self._visit(self.root, edge, self._worlds[sample], sample, self._sight.start, 1)

    def _visit(
        self, node: _Node, edge: _Edge, state: State, sample: int, paths: Paths, depth: int
    ) -> None:
        node.visits += 1
        edge.visits += 1
        self._evaluate(node, edge, state, sample, paths, depth, explores=True)
        # Edges are compared in the same samples, so that luck with the cards cancels out.
        if sample not in node.best.values:
            self._evaluate(node, node.best, state, sample, paths, depth, explores=False)
        if self._lead(node, edge) > 0 and edge.values.keys() >= node.best.values.keys():
            node.best = edge

    def _evaluate(
        self,
        node: _Node,
        edge: _Edge,
        state: State,
        sample: int,
        paths: Paths,
        depth: int,
        explores: bool,
    ) -> None:
        paths = self._sight.after(paths, state, edge.action)
        if sample not in edge.ends:
            line = self._lines.pop((edge, sample), None)
            line = line or self._looks[node.seat].follow(state, edge.action, edge.plan)
            end, child = line.end, None
            if end.player is not None and end.turns < self._horizon and depth < _DEEPEST:
                key = self._sight.key(end, paths)
                child = self._nodes.get(key) or self._grown(end, sample, None)
                self._nodes[key] = child
            else:
                edge.values[sample] = [self._judged(end, seat) for seat in range(end.players)]
            edge.ends[sample] = end, child
        end, child = edge.ends[sample]
        if child is not None:
            if explores:
                self._visit(child, self._select(child), end, sample, paths, depth + 1)
            elif sample not in child.best.values:
                self._evaluate(child, child.best, end, sample, paths, depth + 1, explores=False)
            edge.values[sample] = child.best.values[sample]

    def _grown(self, state: State, sample: int, plan: Sequence[Choice] | None) -> _Node:
        seat = state.player
        assert seat is not None
        look = self._looks[seat]
        if look.is_contest(state):
            action = look.bid(state)
            lines = {action: look.follow(state, action, ())}
        else:
            lines = lines_from(state, look, plan)
        values = {action: line.value for action, line in lines.items()}
        edges = []
        for place, action in enumerate(ranked(state, seat, lines, values, self._generator)):
            edges.append(_Edge(action, lines[action].plan, 1 / (place + 2)))
            self._lines[edges[-1], sample] = lines[action]
        return _Node(seat, edges)

    def _select(self, node: _Node) -> _Edge:
        weight = _EXPLORATION * self._unit * math.sqrt(node.visits + 1)
        return max(
            node.edges, key=lambda e: self._lead(node, e) + weight * e.prior / (e.visits + 1)
        )

    def _lead(self, node: _Node, edge: _Edge) -> float:
        """How much better an edge did than the best so far, in the samples that both have met."""
        if not edge.values:
            return -self._unit
        seat, best = node.seat, node.best.values
        gaps = [value[seat] - best[i][seat] for i, value in edge.values.items() if i in best]
        return sum(gaps) / len(gaps) if gaps else -self._unit

    def _judged(self, state: State, seat: int) -> float:
        return worth(state, seat)
