"""Choose among courses: play each on greedily for a round and two turns, and compare standings.

Random play to the end would say little about a game that has a standing, slowly. All the courses
meet the same samples, so that luck with the cards cancels out. After each lap, those drop out that
are unlikely to beat the leader by much. So the time goes to close decisions on which much hangs.
"""

from __future__ import annotations

import math
from statistics import NormalDist, fmean

import attrs

from rulelang import State
from rulelang.engine import derive
from rulelang.lab.courses import Course, lead, play_course
from rulelang.lab.lookahead import DECISIVE, Traits, uses_chance
from rulelang.lab.situation import Deals

#: The steps of lookahead, and the samples, that each iteration allows. Most races end far sooner.
_STEPS, _SAMPLES = 1500, 2
#: Over the iterations, this is the least that a course must be expected to gain to stay in.
_WORTHWHILE = 0.35
#: Courses that have fared alike so far may yet differ: as if by this much in one more sample.
_SURPRISE = 0.1
#: Where a course stands as the turn ends is far less a matter of luck than what comes after. It
#: counts as this many samples.
_HEAD_START = 8
#: How many typical changes of standing make a lead that usually wins.
_COMMANDING = 3
#: What a course is docked for each move, so that luck does not pay for moves that do nothing.
_FUSS = 0.001
#: What a course gains if chance cuts it short, less for a long one. The samples finish its turn
#: greedily, but the bot will search again.
_SECOND_THOUGHTS = 0.02


@attrs.define
class _Entrant:
    course: Course
    #: Its lead in each sample at the end of the turn, and the promise of each at the horizon.
    heats: tuple[float, ...]
    results: list[float] = attrs.Factory(list)
    credit: float = 0


def winner(
    traits: Traits,
    world: State,
    courses: list[Course],
    deals: Deals,
    iterations: int,
    seed: int,
    trust: float = 0,
) -> Course:
    """The best course. The first is credited with `trust`, where 2 is from losing to winning."""
    if len(courses) == 1:
        return courses[0]
    race, size = _Race(traits, world, deals, iterations * _STEPS, seed), math.isqrt(iterations)
    entrants = race.qualifiers(courses, 2 + size // 4)[: max(2, size - 1)]
    for entrant in entrants:
        entrant.credit = race.credit(entrant.course) + trust * (entrant.course is courses[0])
    while len(entrants) > 1:
        race.lap(entrants, 1 + size // 2)
        leader, *others = sorted(entrants, key=race.rating, reverse=True)
        if race.steps_left <= 0 or len(leader.results) >= iterations * _SAMPLES:
            return leader.course
        least = _WORTHWHILE / iterations
        entrants = [leader, *(other for other in others if race.hope(other, leader) > least)]
    return entrants[0].course


class _Race:
    """One decision's samples, and the courses' fortunes in them."""

    def __init__(self, traits: Traits, world: State, deals: Deals, steps: int, seed: int) -> None:
        assert world.player is not None
        self._seat, self._horizon = world.player, world.players + 2
        self._traits, self._deals, self._seed = traits, deals, seed
        self._samples: list[tuple[State, int]] = []
        self.steps_left = steps
        self._now = lead(world, self._seat)
        #: The lead of a player who is neither ahead nor behind.
        self._par = fmean(lead(world, seat) for seat in range(world.players))
        self._scale = 0.0

    def qualifiers(self, courses: list[Course], heats: int) -> list[_Entrant]:
        """From the best at the end of the turn. The same plays in another order count once."""
        distinct: dict[object, _Entrant] = {}
        for course in courses:
            leads = tuple(self._lead_after(course, sample, 1) for sample in range(heats))
            distinct.setdefault(leads if len(course) > 1 else course, _Entrant(course, leads))
        return sorted(distinct.values(), key=lambda entrant: -sum(entrant.heats))

    def credit(self, course: Course) -> float:
        """What to add to a course's rating, for what the samples do not show."""
        world, seed = self._sample(0)
        end = play_course(self._traits, world, course, 0, seed)[0]
        is_cut_short = end.turns == world.turns and uses_chance(world, end)
        return _SECOND_THOUGHTS * is_cut_short / len(course) - _FUSS * len(course)

    def lap(self, entrants: list[_Entrant], samples: int) -> None:
        """Play the entrants on in some more samples."""
        first, rows = len(entrants[0].results), []
        for sample in range(first, first + samples):
            rows.append([self._lead_after(e.course, sample, self._horizon) for e in entrants])
            if self.steps_left <= 0:
                break
        if not self._scale:
            unended = [each for row in rows for each in row if abs(each) < DECISIVE / 4]
            typical = fmean([abs(each - self._now) for each in unended] or [0])
            self._scale = max(1, _COMMANDING * typical, abs(self._now - self._par))
        for entrant, leads in zip(entrants, zip(*rows, strict=True), strict=True):
            entrant.results += map(self._promise, leads)

    def rating(self, entrant: _Entrant) -> float:
        early = _HEAD_START * fmean(map(self._promise, entrant.heats))
        mean = (early + sum(entrant.results)) / (_HEAD_START + len(entrant.results))
        return mean + entrant.credit

    def hope(self, entrant: _Entrant, leader: _Entrant) -> float:
        """What is to be gained, on average, by learning whether an entrant beats the leader."""
        gaps = [a - b for a, b in zip(entrant.results, leader.results, strict=True)]
        mean = fmean(gaps)
        doubt = math.hypot(_SURPRISE, *(gap - mean for gap in gaps)) / len(gaps)
        ahead = (self.rating(entrant) - self.rating(leader)) / doubt
        return doubt * (NormalDist().pdf(ahead) + ahead * NormalDist().cdf(ahead))

    def _sample(self, index: int) -> tuple[State, int]:
        while len(self._samples) <= index:
            number = -len(self._samples)
            self._samples.append((self._deals(number), derive(self._seed, number)))
        return self._samples[index]

    def _lead_after(self, course: Course, sample: int, turns: int) -> float:
        world, seed = self._sample(sample)
        end, steps = play_course(self._traits, world, course, turns, seed)
        self.steps_left -= steps
        return lead(end, self._seat)

    def _promise(self, value: float) -> float:
        """From -1 for a lost game to 1 for a won one: a lead matters less the greater it is."""
        ahead = (value - self._par) / self._scale
        return ahead / math.sqrt(1 + ahead * ahead)
