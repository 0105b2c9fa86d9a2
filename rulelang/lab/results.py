"""What a simulation found, as figures with intervals."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping
from typing import Any

import attrs

from rulelang import Game, engine
from rulelang.engine import Kind, Mode, seat_name
from rulelang.lab import intervals
from rulelang.lab.export import csv_text, plain
from rulelang.lab.hints import Hint, hints_of
from rulelang.lab.intervals import Estimate
from rulelang.lab.match import Plan
from rulelang.lab.means import Means
from rulelang.lab.tally import Failure, Key, Tally


@attrs.frozen
class Record:
    """How a seat or a bot fared: the games that it won or shared, their share, and its score."""

    wins: int
    win_rate: Estimate
    score: Estimate


@attrs.frozen
class Measure:
    """A measure at the end of a game. For a player's measure, `mean` is over all the seats."""

    mean: Estimate
    seats: tuple[Estimate, ...] = ()


@attrs.frozen
class Use:
    """How much an action or a card was used.

    `users` is the share of the players who used it in their game, and `win_rate` the share of
    those who won. For a card, `by_action` has the same for each action that named it.
    """

    times: int
    per_game: Estimate
    users: Estimate
    win_rate: Estimate
    by_action: Mapping[str, Use] = attrs.field(factory=dict)


@attrs.frozen
class Results:
    """The figures of one simulation. Each `Estimate` has a 95% confidence interval.

    `games` counts those that were played to the end, and the figures are of those alone.
    """

    game: Game
    players: int
    seed: int
    lineup: tuple[str, ...]
    rotated: bool
    games: int
    seats: tuple[Record, ...]
    bots: Mapping[str, Record]
    shared_win: Estimate
    no_winner: Estimate
    turns: Estimate
    decisions: Estimate
    #: How many games lasted each number of turns.
    lengths: Mapping[int, int] = attrs.field(repr=False)
    endings: Mapping[str, Estimate]
    measures: Mapping[str, Measure]
    actions: Mapping[str, Use] = attrs.field(repr=False)
    cards: Mapping[str, Use] = attrs.field(repr=False)
    failed: int
    failures: tuple[Failure, ...]
    #: Signs that the bots are not really playing.
    hints: tuple[Hint, ...] = ()

    def turns_within(self, share: float) -> int | None:
        """The fewest turns within which this share of the games ended: 0.5 gives the median."""
        seen = 0
        for turns, games in self.lengths.items():
            seen += games
            if seen >= share * self.games:
                return turns
        return None

    def to_json(self) -> str:
        """Every figure. The text depends only on the rules, the bots and the seed."""
        return json.dumps(self._data(), indent=2)

    def to_csv(self) -> str:
        """Every figure, one to a row."""
        heading = ("section", "name", "detail", "figure", "value", "low", "high")
        return csv_text([heading, *self._rows()])

    def _data(self) -> dict[str, Any]:
        game = self.game
        fields = {field.name: getattr(self, field.name) for field in attrs.fields(Results)}
        about = {"game": game.title, "variants": game.variants, "options": game.options}
        # Text, because a JSON number above 2**53 does not survive JavaScript.
        failures = [attrs.asdict(f) | {"seed": str(f.seed)} for f in self.failures]
        seeds = {"failures": failures, "seed_text": str(self.seed)}
        data: dict[str, Any] = plain(about | fields | about | seeds)
        return data

    def _rows(self) -> Iterator[tuple[Any, ...]]:
        def rows(section: str, name: str, detail: str, **figures: Any) -> Iterator[tuple[Any, ...]]:
            for figure, x in figures.items():
                cells = (x.value, x.low, x.high) if isinstance(x, Estimate) else (x, None, None)
                yield section, name, detail, figure, *cells

        def uses(section: str, name: str, detail: str, use: Use) -> Iterator[tuple[Any, ...]]:
            figures = attrs.asdict(use, recurse=False)
            del figures["by_action"]
            return rows(section, name, detail, **figures)

        yield from rows("run", self.game.title, "", games=self.games, failed=self.failed)
        yield from rows("run", self.game.title, "", players=self.players, seed=self.seed)
        for seat, record in enumerate(self.seats):
            yield from rows("seat", seat_name(seat), "", **attrs.asdict(record, recurse=False))
        for name, record in self.bots.items():
            yield from rows("bot", name, "", **attrs.asdict(record, recurse=False))
        yield from rows("result", "shared_win", "", share=self.shared_win)
        yield from rows("result", "no_winner", "", share=self.no_winner)
        yield from rows("length", "turns", "", mean=self.turns, median=self.turns_within(0.5))
        yield from rows("length", "decisions", "", mean=self.decisions)
        for name, share in self.endings.items():
            yield from rows("ending", name, "", share=share)
        for name, measure in self.measures.items():
            yield from rows("measure", name, "", mean=measure.mean)
            for seat, mean in enumerate(measure.seats):
                yield from rows("measure", name, seat_name(seat), mean=mean)
        for name, use in self.actions.items():
            yield from uses("action", name, "", use)
        for name, use in self.cards.items():
            yield from uses("card", name, "", use)
            for action, part in use.by_action.items():
                yield from uses("card", name, action, part)
        for hint in self.hints:
            yield "hint", hint.bot or "", hint.action or "", hint.kind, hint.value, None, None


def results_of(plan: Plan, tally: Tally, arm: int) -> Results:
    game, sums, players = plan.arms[arm], tally.sums[arm], len(plan.bots)
    build, totals = engine.build(game, Mode(players)), sums.totals
    means = Means(game, players, sums)

    def mean(*key: Any, per: int = 1) -> Estimate:
        return means.of(key, per)

    def share(*key: Any) -> Estimate:
        return intervals.share(totals[key], sums.games)

    def of_bot(name: str) -> Record:
        score = mean("bot score", name, per=plan.names.count(name))
        return Record(totals["bot wins", name], share("bot wins", name), score)

    def of_measure(name: str, takes_seat: bool) -> Measure:
        seats = tuple(mean("measure", name, seat) for seat in range(players) if takes_seat)
        return Measure(mean("measure", name, per=len(seats) or 1), seats)

    actions = dict.fromkeys(kind.name for kind in build.actions)
    cards = dict.fromkeys(
        build.layout.names[card]
        for card in sorted(
            card
            for kind in build.actions
            for parameter in kind.parameters
            if parameter.type.kind == Kind.CARD
            for card in parameter.possible or range(len(build.layout.names))
            if card is not None
        )
    )

    def of_card(card: str) -> Use:
        named_by = [action for action in actions if totals["times", (action, card)]]
        by_action = {action: _use(means, (action, card)) for action in named_by}
        return attrs.evolve(_use(means, (None, card)), by_action=by_action)

    return Results(
        game=game,
        players=players,
        seed=plan.seed,
        lineup=plan.names,
        rotated=plan.rotate,
        games=sums.games,
        seats=tuple(
            Record(totals["wins", seat], share("wins", seat), mean("score", seat))
            for seat in range(players)
        ),
        bots={name: of_bot(name) for name in plan.names},
        shared_win=share("winners", 2),
        no_winner=share("winners", 0),
        turns=mean("turns"),
        decisions=mean("decisions"),
        lengths=dict(sorted((key[1], n) for key, n in totals.items() if key[0] == "lasted")),
        endings={name: share("ending", name) for name in engine.outline(game).endings},
        measures={name: of_measure(name, seated) for name, seated in build.measures.items()},
        actions={action: _use(means, (action, None)) for action in actions},
        cards={card: of_card(card) for card in cards},
        failed=tally.failed,
        failures=tuple(tally.failures),
        hints=hints_of(plan, arm, sums),
    )


def _use(means: Means, thing: Key) -> Use:
    sums, players, games = means.sums, means.players, means.sums.games
    times, users, won, _ = (sums.totals[f, thing] for f in ("times", "users", "won", "lost"))
    of_users, of_won, of_lost = (sums.squares[fact, thing] for fact in ("users", "won", "lost"))
    of_seats = games * players**2
    of_others = of_seats - 2 * players * users + of_users
    return Use(
        times,
        means.of(("times", thing)),
        intervals.clustered_share(games, users, games * players, (of_users, of_others, of_seats)),
        intervals.clustered_share(games, won, users, (of_won, of_lost, of_users)),
    )
