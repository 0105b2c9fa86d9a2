"""Tree search for games with no standing: a node is judged by random play to the end.

Where nothing is hidden, equal positions share a node, and a result that is certain is kept as
certain and not as an average.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Hashable

from rulelang import Action, State
from rulelang.engine import Generator
from rulelang.lab.lookahead import chance_outcome, uses_chance
from rulelang.lab.node_keys import NodeKeys, Paths
from rulelang.lab.situation import Deals, with_fresh_deals

Scores = tuple[int, ...]
#: The weight of trying the less tried, for scores scaled to lie between 0 and 1.
_EXPLORATION = 0.7
#: Nodes that one iteration adds. Where nothing is hidden, each may be a step towards a proof.
_GROWTH, _PERFECT_GROWTH = 1, 8
_DEEPEST = 200


class _Node:
    def __init__(self, seat: int, actions: tuple[Action, ...]) -> None:
        self.seat = seat
        self.actions = actions
        self.visits = [0] * len(actions)
        self.totals = [0] * len(actions)
        #: The final scores after each action, and from the node itself, where they are certain.
        self.certain: list[Scores | None] = [None] * len(actions)
        self.result: Scores | None = None
        #: The position that each action surely leads to, where nothing is hidden.
        self.leads_to: list[Hashable] = [None] * len(actions)

    def mean(self, edge: int) -> float:
        if (scores := self.certain[edge]) is not None:
            return scores[self.seat]
        return self.totals[edge] / self.visits[edge] if self.visits[edge] else -math.inf


def search_by_playouts(world: State, deals: Deals, iterations: int, seed: int) -> Action:
    tree, numbers = _Tree(world, Generator(seed)), itertools.count(2)
    for _ in range(iterations):
        root = with_fresh_deals(lambda: tree.iterate(deals(next(numbers))))
        if root.result is not None:
            break
    edges = range(len(root.actions))
    sure = [edge for edge in edges if root.certain[edge] is not None]
    tried = [edge for edge in edges if root.certain[edge] is None]
    # The most visited is a steadier choice than the best mean; a certain result needs no visits.
    finalists = sure + sorted(tried, key=lambda edge: (root.visits[edge], root.mean(edge)))[-1:]
    return root.actions[max(finalists, key=root.mean)]


class _Tree:
    def __init__(self, world: State, generator: Generator) -> None:
        self._keys = NodeKeys(world)
        self._generator = generator
        self._nodes: dict[Hashable, _Node] = {}
        self._lowest, self._highest = math.inf, -math.inf

    def iterate(self, state: State) -> _Node:
        """Play one sample to its end, learn from it, and return the root."""
        keys, paths = self._keys, self._keys.start
        growth = _PERFECT_GROWTH if keys.is_perfect else _GROWTH
        visited: list[tuple[_Node, int]] = []
        behind: list[tuple[State, Paths, Hashable]] = []
        root = scores = key = None
        while not state.is_over and len(visited) < _DEEPEST:
            if state.is_chance:
                state = state.apply(chance_outcome(state, self._generator))
                continue
            key = key or (state.position if keys.is_perfect else keys.key(state, paths))
            if (node := self._nodes.get(key)) is None:
                if not growth and root is not None:
                    break
                growth -= 1
                node = self._nodes[key] = self._grown(state)
            root = root or node
            if (scores := self._settle(node)) is not None:
                if not visited or visited[-1][0].leads_to[visited[-1][1]] is None:
                    break
                # The player who came here now knows where it leads, and chooses again.
                visited.pop()
                (state, paths, key), scores = behind.pop(), None
                continue
            edge = self._select(node)
            visited.append((node, edge))
            behind.append((state, paths, key))
            if (scores := node.certain[edge]) is not None:
                break
            action = state.actions[state.actions.index(node.actions[edge])]
            paths, state, key = (
                keys.after(paths, state, action),
                state.apply(action),
                node.leads_to[edge],
            )
        if scores is None:
            scores = state.playout(self._generator.below(1 << 32)).scores
        self._note(scores)
        for node, edge in reversed(visited):
            node.visits[edge] += 1
            node.totals[edge] += scores[node.seat]
            self._settle(node)
        assert root is not None
        return root

    def _grown(self, state: State) -> _Node:
        assert state.player is not None
        node = _Node(state.player, state.actions)
        for edge, action in enumerate(node.actions if self._keys.is_perfect else ()):
            after = state.apply(action)
            if uses_chance(state, after):
                continue
            if after.is_over:
                node.certain[edge] = after.scores
                self._note(after.scores)
            else:
                node.leads_to[edge] = after.position
        return node

    def _settle(self, node: _Node) -> Scores | None:
        """A node is certain when all its actions are, or one wins as well as any game seen."""
        if node.result is None and self._keys.is_perfect:
            for edge, position in enumerate(node.leads_to):
                if child := self._nodes.get(position):
                    node.certain[edge] = child.result
            if known := [scores for scores in node.certain if scores is not None]:
                best = max(known, key=lambda scores: scores[node.seat])
                wins = min(best) < best[node.seat] == self._highest
                node.result = best if wins or len(known) == len(node.actions) else None
        return node.result

    def _select(self, node: _Node) -> int:
        edges = [edge for edge, scores in enumerate(node.certain) if scores is None]
        if untried := [edge for edge in edges if not node.visits[edge]]:
            return untried[self._generator.below(len(untried))]
        weight = _EXPLORATION * (self._highest - self._lowest or 1)
        weight *= math.sqrt(math.log(sum(node.visits) + 1))

        def promise(edge: int) -> float:
            is_open = node.certain[edge] is None
            return node.mean(edge) + (weight / math.sqrt(node.visits[edge]) if is_open else 0)

        # At a root, a certain result is known already: the visits are better spent elsewhere.
        is_root = node is next(iter(self._nodes.values()))
        return max(edges if is_root else range(len(node.actions)), key=promise)

    def _note(self, scores: Scores) -> None:
        self._lowest, self._highest = min(self._lowest, *scores), max(self._highest, *scores)
