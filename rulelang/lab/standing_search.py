"""Search for games with a standing: play on greedily for a round, then judge by the standing.

Random play to the end would say little about such games, slowly. The actions race each other in
the same samples, so that luck with the cards cancels out, and each drops out once it is behind.
"""

from __future__ import annotations

import math
import statistics

import attrs

from rulelang import Action, State, engine
from rulelang.engine import derive
from rulelang.lab.lookahead import DECISIVE, Plan, Traits, worth
from rulelang.lab.ranking import play_on, ranked
from rulelang.lab.situation import Deals

#: The steps of lookahead that one iteration stands for.
STEPS = 200
#: The greedy bot's best actions that are played to the end of the turn, and those that then race.
_CONSIDERED, _RACING = 12, 5
#: The samples in which they are played to the end of the turn.
_HEATS = 3
#: The samples between two looks at a race, and the most in all for each iteration.
_LAP, _LONGEST = 4, 1
#: An action drops out when it is this many standard errors behind the leader.
_BEHIND = 1.5
#: How many typical changes of standing make a lead that usually wins.
_COMMANDING = 4


@attrs.define
class _Entrant:
    action: Action
    plan: Plan
    #: What it came to in each sample: at the end of the turn, and at the horizon.
    heats: list[float] = attrs.Factory(list)
    results: list[float] = attrs.Factory(list)


def search_by_standing(
    traits: Traits, world: State, plan: Plan, deals: Deals, iterations: int, seed: int
) -> tuple[Action, Plan]:
    """The best action found, and how the seat means to finish it."""
    entrants = [_Entrant(*pair) for pair in ranked(traits, world, plan, deals, _CONSIDERED, seed)]
    race = _Race(traits, world, deals, seed)
    if len(entrants) > 1 and world.player == engine.active_seat(world):
        entrants = race.qualifiers(entrants, min(_HEATS, 1 + iterations // 20))
    winner = race.winner(entrants[:_RACING], iterations)
    return winner.action, winner.plan


class _Race:
    def __init__(self, traits: Traits, world: State, deals: Deals, seed: int) -> None:
        assert world.player is not None
        self._seat = world.player
        self._traits, self._world, self._deals, self._seed = traits, world, deals, seed
        self._samples: list[tuple[State, int]] = []
        self._steps = 0
        self._now = worth(world, self._seat)
        #: The standing of a player who is neither ahead nor behind.
        self._par = statistics.fmean(worth(world, seat) for seat in range(world.players))

    def qualifiers(self, entrants: list[_Entrant], heats: int) -> list[_Entrant]:
        """The best at the end of the turn. The same plays in another order count once.

        The greedy choice stays first, unless another does as well in every sample.
        """
        distinct: dict[tuple[float, ...], _Entrant] = {}
        for entrant in entrants:
            entrant.heats = [self._result(entrant, sample, 1) for sample in range(heats)]
            distinct.setdefault(tuple(entrant.heats), entrant)
        greedy, best = entrants[0], sorted(distinct.values(), key=lambda e: -sum(e.heats))
        if any(ours < theirs for ours, theirs in zip(best[0].heats, greedy.heats, strict=True)):
            best.sort(key=lambda entrant: entrant is not greedy)
        return best

    def winner(self, entrants: list[_Entrant], iterations: int) -> _Entrant:
        """The first entrant, unless the samples are enough to favour another."""
        if len(entrants) == 1:
            return entrants[0]
        turns, limit = self._horizon(entrants), self._steps + iterations * STEPS
        scale, samples = 0.0, 0
        while True:
            lap = range(samples, samples := samples + _LAP)
            worths = [[self._result(e, sample, turns) for sample in lap] for e in entrants]
            scale = scale or self._scale([value for own in worths for value in own])
            for entrant, own in zip(entrants, worths, strict=True):
                entrant.results += [self._promise(value, scale) for value in own]
            leader = max(entrants, key=lambda entrant: sum(entrant.results))
            doubt = 8 / samples
            entrants = [e for e in entrants if not _leads(leader, e, _BEHIND + doubt)]
            is_tied = samples > 2 * _LAP and all(e.results == leader.results for e in entrants)
            if len(entrants) == 1 or is_tied or self._steps >= limit:
                break
            if samples >= iterations * _LONGEST:
                break
        return leader if _leads(leader, entrants[0], 0.3 + doubt) else entrants[0]

    def _horizon(self, entrants: list[_Entrant]) -> int:
        """A round; or two, if whatever is chosen ends the turn."""
        world = self._world
        ends = (play_on(self._traits, world, e.action, e.plan, 0, self._seed)[0] for e in entrants)
        return world.players * (1 + all(end.turns != world.turns for end in ends))

    def _result(self, entrant: _Entrant, sample: int, turns: int) -> float:
        while len(self._samples) <= sample:
            number = -len(self._samples)
            self._samples.append((self._deals(number), derive(self._seed, number)))
        world, seed = self._samples[sample]
        end, steps = play_on(self._traits, world, entrant.action, entrant.plan, turns, seed)
        self._steps += steps
        return worth(end, self._seat)

    def _scale(self, worths: list[float]) -> float:
        changes = [abs(value - self._now) for value in worths if abs(value) < DECISIVE / 2]
        typical = statistics.fmean(changes) if changes else 0
        return max(1, _COMMANDING * typical, abs(self._now - self._par))

    def _promise(self, value: float, scale: float) -> float:
        """From -1 for a lost game to 1 for a won one: a lead matters less the greater it is."""
        lead = (value - self._par) / scale
        return lead / math.sqrt(1 + lead * lead)


def _leads(one: _Entrant, other: _Entrant, errors: float) -> bool:
    """Whether one is ahead of the other by more than so many standard errors."""
    gaps = [ours - theirs for ours, theirs in zip(one.results, other.results, strict=True)]
    mean = sum(gaps) / len(gaps)
    variance = sum([(gap - mean) * (gap - mean) for gap in gaps]) / (len(gaps) - 1)
    return mean > errors * math.sqrt(variance / len(gaps))
