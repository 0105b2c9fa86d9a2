"""What the greedy and search bots share: plans for actions that are under way, and bids."""

from __future__ import annotations

from abc import ABC, abstractmethod

from rulelang import Action, State, engine
from rulelang.engine import Part, kind_of, name_of
from rulelang.lab import bidding
from rulelang.lab.lookahead import STANDING, Lookahead, Plan, Traits
from rulelang.lab.situation import Deals, Situation, with_fresh_deals


class Planner(ABC):
    """Remembers, for each seat, how it meant to finish the action that it last began."""

    def __init__(self) -> None:
        self._plans: dict[int, Plan] = {}
        self._bids: dict[int, int] = {}
        self._known: tuple[engine.Layout, Traits] | None = None

    @abstractmethod
    def afresh(self) -> Planner:
        """The same bot, with no plans."""

    @abstractmethod
    def _choose(
        self, traits: Traits, world: State, plan: Plan, deals: Deals, seed: int
    ) -> tuple[Action, Plan]:
        """An action and a way to finish it, given sample 1 and the seat's last plan."""

    def __call__(self, situation: Situation) -> str:
        seat, actions = situation.seat, situation.actions
        if kind_of(actions[0]).part is not Part.DIGIT:
            self._bids.pop(seat, None)
        elif (bid := with_fresh_deals(lambda: self._bid(situation))) is not None:
            return f"{name_of(actions[0])} {bid}"
        return actions[0] if len(actions) == 1 else with_fresh_deals(lambda: self._think(situation))

    def _think(self, situation: Situation) -> Action:
        seat, deals = situation.seat, situation._deals()
        world = deals(1)
        traits = self._traits(world)
        action, self._plans[seat] = self._choose(
            traits, world, self._plans.get(seat, ()), deals, situation._seed
        )
        if traits.has_amounts:
            bid = bidding.open_bid(Lookahead(traits, situation._seed), world, action)
            if bid is not None:
                self._bids[seat] = bid
        return action

    def _bid(self, situation: Situation) -> int | None:
        """The amount that is being asked for, if it is a bid."""
        seat, amounts, digit = situation.seat, situation.amounts, situation.actions[0]
        assert amounts is not None
        bid = self._bids.pop(seat, None)
        if bid is None or bid not in amounts:
            if not kind_of(digit).is_secret or (self._known and not self._known[1].has_standing):
                return None
            opening = situation._sample_before_secrets()
            traits = self._traits(opening)
            if not traits.has_standing:
                return None
            bid = bidding.sealed_bid(Lookahead(traits, situation._seed), opening, seat, amounts)
        if engine.is_leading_digit(digit):
            self._bids[seat] = bid
        return bid

    def _traits(self, world: State) -> Traits:
        layout = engine.layout_of(world)
        if self._known is None or self._known[0] is not layout:
            self._known = layout, traits_of(world)
        return self._known[1]


def traits_of(state: State) -> Traits:
    layout, everyone = engine.layout_of(state), (1 << state.players) - 1
    holdings = (*layout.zones, *layout.variables, *layout.group_lists)
    audiences = [*layout.tops.values(), *(seats for each in holdings for seats in each.audiences)]
    parts = {kind.part for kind in engine.build_of(state).actions}
    return Traits(
        has_standing=engine.has_seat_measure(state, STANDING),
        has_amounts=Part.DIGIT in parts,
        has_picks=Part.DIGIT in parts or Part.ITEM in parts,
        has_secrets=bool(layout.sealed) or any(0 < s & everyone < everyone for s in audiences),
    )
