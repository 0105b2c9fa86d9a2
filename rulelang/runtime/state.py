"""The immutable state of a game in progress."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Callable, Hashable, Mapping
from functools import partial, reduce
from typing import TYPE_CHECKING, Any

from rulelang import limits
from rulelang.errors import IllegalAction, PlayError, Problem, UsageError, suggestion
from rulelang.meaning import OldFault
from rulelang.runtime import history as past
from rulelang.runtime import layout as at
from rulelang.runtime.actions import Action, words_of
from rulelang.runtime.chance import (
    INCREMENT,
    MASK,
    MULTIPLIER,
    Generator,
    Key,
    Rigged,
    Seed,
    generator_for,
    is_secure,
    plain_generator,
    scramble,
)  # fmt: skip
from rulelang.runtime.machine import OVER, Machine, Mode, Rules, fresh_copy, run
from rulelang.runtime.names import Names, person
from rulelang.runtime.naming import seat_name
from rulelang.runtime.picks import spelt_out
from rulelang.runtime.resigning import Resignation, last_standing, resignation, stand_in
from rulelang.runtime.stored import Stored, for_the_interpreter
from rulelang.runtime.view import View, view_of
from rulelang.runtime.viewer import Viewer
from rulelang.runtime.watchers import SPECTATOR, Public, Spectator, Watcher

if TYPE_CHECKING:
    from fractions import Fraction

    from rulelang.game import Game
    from rulelang.runtime.event import Event
    from rulelang.runtime.inspector import Inspector
    from rulelang.runtime.redeal import Redeal
    from rulelang.runtime.shapes import OfferData
    from rulelang.runtime.trace import Kept, Trace

_new = object.__new__
_FULL_TANK, _RESIGNED = limits.FUEL, at.RESIGNED
#: Keeps a playout's choices unrelated to the cards, when both have the same seed.
_PLAYOUT_STREAM = 0x5DEECE66D


class State(Stored):
    """A game at one moment. It never changes; `apply` returns the next one.

    States are hashable and picklable. Two are equal when the same rules, players and seed were
    followed by the same actions. Get the first from `Game.start`.
    """

    __slots__ = ("_actions", "_history", "_trace")
    _history: past.History
    _actions: tuple[Action, ...] | None
    #: The trace of this state or of an ancestor.
    _trace: Kept
    #: The extension module that runs this state, if one does.
    _module: Any = None

    @property
    def backend(self) -> str:
        """What runs the rules from here on: "native" or "python". Both give the same games."""
        return "python"

    @property
    def player(self) -> int | None:
        """The seat to decide, from 0. None at a chance step, and when the game is over."""
        return self._slots[0][1]  # type: ignore[no-any-return]

    @property
    def players(self) -> int:
        """The number of seats."""
        return self._machine.layout.players

    @property
    def is_over(self) -> bool:
        """Whether the game has ended."""
        return self._slots[0] is OVER

    @property
    def winners(self) -> tuple[int, ...]:
        """The seats that won: empty until the game is over, and after it if nobody did."""
        return self._slot(at.WINNERS)  # type: ignore[no-any-return]

    @property
    def scores(self) -> tuple[int, ...]:
        """A score for each seat, all 0 until the game is over."""
        return self._slot(at.SCORES)  # type: ignore[no-any-return]

    @property
    def ending(self) -> str | None:
        """The name of the ending that stopped the game, or None."""
        return self._slot(at.ENDING)  # type: ignore[no-any-return]

    @property
    def turns(self) -> int:
        """How many turns have ended, all players' together."""
        return self._slot(at.TURNS)  # type: ignore[no-any-return]

    @property
    def resigned(self) -> tuple[int, ...]:
        """The seats that have resigned, in the order in which they did."""
        return self._slot(at.RESIGNED)  # type: ignore[no-any-return]

    @property
    def game(self) -> Game:
        """The rules that are being played, with their variants and options."""
        from rulelang.game import Game

        return Game(self._machine.rules)  # type: ignore[arg-type]

    @property
    def seed(self) -> int | None:
        """The seed with which the game began. None if its chance is secure or explicit."""
        seed = past.unwind(self._history)[0][0]
        return seed.seed if isinstance(seed, Rigged) else None if isinstance(seed, Key) else seed

    @property
    def history(self) -> tuple[Action, ...]:
        """The actions so far, from the first. A resignation is among them, as `p2 resigns`."""
        return tuple(step for step in past.unwind(self._history)[1] if isinstance(step, Action))

    @property
    def actions(self) -> tuple[Action, ...]:
        """The legal actions, in a stable order. Empty only when the game is over.

        Raises PlayError if the rules leave the player with nothing to do.
        """
        actions = self._actions
        if actions is None:
            slots = self._slots
            ask = slots[0]
            try:
                actions = ask[0](slots, ask)
            except Exception as error:
                raise self._machine.failure(error, self) from None
            if not actions and ask is not OVER:
                raise self._stuck()
            self._actions = actions
        return actions

    @property
    def names(self) -> tuple[str, ...]:
        """What each seat is called in text for people: as given to `start`, or else `p1`..."""
        return tuple(person(self._slots, seat) for seat in range(self.players))

    @property
    def prompt(self) -> str:
        """The pending question, in words for the seat that decides. Empty if no seat does."""
        return "" if self.player is None else self.prompt_for(self.player)

    def prompt_for(self, seat: int | Spectator) -> str:
        """The pending question as a seat or the spectator may read it, with "?" for the rest."""
        machine, reader = self._machine, None if seat is SPECTATOR else self._seat(seat)
        decision = machine.decisions.get(self._slots[0][0])
        return machine.words.prompt(decision, self._slots, reader) if decision else ""

    def label(self, action: str) -> str:
        """A legal action in words for the seat that decides, as on a button.

        Raises IllegalAction as `apply` does.
        """
        return self._machine.words.label(self._slots, self._find(action), self.actions)

    def apply(self, action: str) -> State:
        """Return the state after an action, given as one of `actions` or as its text.

        Where an amount is asked for digit by digit, the text may give all of it: `bid 120`.
        Raises IllegalAction, which names the rule in the way, or PlayError if a rule fails.
        """
        actions = self._actions or self.actions
        try:
            chosen = actions[actions.index(action)]
        except ValueError:
            return self._apply_words(action)
        # This is `fresh_copy` and `run`, written out with literal addresses: it is the hot path.
        slots = self._slots.copy()
        slots[2] = _FULL_TANK
        slots[3] = slots[3].__copy__()
        try:
            frame = chosen._run(slots, slots[0], chosen._values)
            while frame:
                frame = frame[0](slots, frame)
        except Exception as error:
            raise self._machine.failure(error, self, chosen) from None
        state = _new(State)
        state._machine = self._machine
        state._slots = slots
        state._history = (self._history, chosen)
        state._actions = None
        state._trace = self._trace
        return state._played_on() if slots[_RESIGNED] else state

    def _apply_words(self, text: str) -> State:
        """`apply`, for what is not the very text of a legal action."""
        state = self
        for action in spelt_out(self._machine, self._slots, text) or [self._find(text)]:
            state = state.apply(action)
        return state

    def resign(self, seat: int) -> State:
        """Return the state after `seat` gives up, whoever is to decide.

        The seat stays at the table and cannot win. From then on the engine takes its decisions,
        and the game ends when one player is left. The rules may add to this.

        Raises IllegalAction if the game is over, or the seat has already resigned.
        """
        seat = self._seat(seat)
        if self.is_over or seat in self.resigned:
            reason = "the game is over" if self.is_over else "they have already"
            raise IllegalAction(
                f"{person(self._slots, seat)} cannot resign: {reason}", reason=reason
            )
        return self._step(resignation(seat))._played_on()

    def _played_on(self) -> State:
        """The first state from here in which the game is over, or waits for someone still in it."""
        state, machine = self, self._machine
        for in_a_row in range(limits.PLAYOUT_DECISIONS):
            if not state.is_over and last_standing(machine.layout, state._slots) is not None:
                return state._step(resignation(state.resigned[-1]))
            if state.player not in state.resigned:
                return state
            state = state._step(stand_in(state.actions, in_a_row, state.turns))
        message = "only players who have resigned are ever asked"
        raise PlayError(Problem(machine.span, message), self)

    def _step(self, action: str) -> State:
        """The state after just one step of a history."""
        machine, slots = self._machine, fresh_copy(self._slots)
        slots[at.LOG] = self._slots[at.LOG]
        step = action if isinstance(action, Resignation) else self._find(action)
        try:
            step.take(machine, slots) if isinstance(step, Resignation) else run(slots, step)
        except Exception as error:
            raise machine.failure(error, self, step) from None
        return make_state(machine, slots, (self._history, step), self._trace)

    def playout(self, seed: int | None = None) -> State:
        """Return the final state after uniformly random play from here.

        `seed` fixes the players' choices; the cards follow the game's own seed. With explicit
        chance it picks the outcomes too, by their odds. Raises PlayError if the game won't end.
        """
        generator = scramble(checked_seed(seed) ^ _PLAYOUT_STREAM)
        if self._slots[at.RESIGNED]:
            return self._playout_by_steps(Generator(checked_seed(seed) ^ _PLAYOUT_STREAM))
        machine, history = self._machine, self._history
        slots = self._slots.copy()
        slots[at.WHERE] = slots[at.WHERE][:]
        is_explicit = machine.mode.explicit
        action = None
        try:
            for _ in range(limits.PLAYOUT_DECISIONS):
                ask = slots[0]
                if ask is OVER:
                    return make_state(machine, slots, history, self._trace)
                action = None
                if is_explicit and ask[1] is None:
                    actions = ask[0](slots, ask, True)
                elif not (actions := ask[0](slots, ask)):
                    raise make_state(machine, slots, history, self._trace)._stuck()
                generator = (generator * MULTIPLIER + INCREMENT) & MASK
                action = actions[(generator >> 32) * len(actions) >> 32]
                slots[2] = _FULL_TANK
                frame = action._run(slots, ask, action._values)
                while frame:
                    frame = frame[0](slots, frame)
                history = (history, action)
        except Exception as error:
            # The slots are half changed, so play the good steps again to report them.
            state = self
            for step in past.unwind(history)[1][len(past.unwind(self._history)[1]) :]:
                state = state.apply(step)
            raise machine.failure(error, state, action) from None
        raise make_state(machine, slots, history, self._trace)._endless()

    def _playout_by_steps(self, generator: Generator) -> State:
        state = self
        for _ in range(limits.PLAYOUT_DECISIONS):
            if state.is_over:
                return state
            ask = state._slots[0]
            actions = ask[0](state._slots, ask, True) if state.is_chance else state.actions
            state = state.apply(actions[generator.below(len(actions))])
        raise state._endless()

    def _endless(self) -> PlayError:
        message = f"this game has not ended after {limits.PLAYOUT_DECISIONS:,} decisions"
        return PlayError(Problem(self._machine.span, f"{message}; give it a turn limit"), self)

    @property
    def is_chance(self) -> bool:
        """Whether chance moves next, which it does only with `chance="explicit"`."""
        ask = self._slots[0]
        return ask[1] is None and ask is not OVER

    @property
    def outcomes(self) -> tuple[tuple[Action, Fraction], ...]:
        """At a chance step, each outcome with its probability. Otherwise empty."""
        from collections import Counter
        from fractions import Fraction

        if not self.is_chance:
            return ()
        ask = self._slots[0]
        tickets = ask[0](self._slots, ask, True)
        counts = Counter(tickets)
        return tuple((action, Fraction(counts[action], len(tickets))) for action in self.actions)

    def view(self, seat: int | Spectator) -> View:
        """All that `seat` may see now, and no more. `SPECTATOR` sees what every seat does."""
        return view_of(Viewer(self._machine, self._slots, self._watcher(seat)))

    def events(self, seat: int | Spectator | None) -> tuple[Event, ...]:
        """What `seat` has seen happen since it last decided, beginning with that action.

        With `SPECTATOR`: the last action and all that followed from it. With None: the same, with
        nothing hidden.
        """
        from rulelang.runtime import story

        return story.events(self._traced(), None if seat is None else self._watcher(seat))

    def log(self, seat: int | Spectator | None, since: int = 0) -> tuple[Event, ...]:
        """All the events that `seat` has seen from the setup on, less the first `since` of them.

        A log only grows, and is the same after a save, so the number of events that a client has
        had is its cursor. With None, nothing is hidden.
        """
        from rulelang.runtime import story

        if not hasattr(since, "__index__") or since < 0:
            raise UsageError(f"'since' is a number of events, 0 or more, not {since!r}")
        return story.log(self._traced(), None if seat is None else self._watcher(seat), int(since))

    def information_state(self, seat: int) -> str:
        """All that `seat` has seen so far. Equal for states that the seat cannot tell apart."""
        from rulelang.runtime.hidden import recall

        return recall.information_state(self._traced(), self._seat(seat))

    def resample(self, seat: int, *, seed: int | None = None) -> State:
        """A state that `seat` cannot tell from this one, with all that is hidden chosen afresh.

        Real play could have reached it, given all that the seat has seen. The generator is seeded
        anew, and the history may be another.
        """
        from rulelang.runtime.hidden.resample import resample

        seat, seed = self._seat(seat), checked_seed(seed)
        if (deal := resample(self._machine, self._slots, self._traced(), seat, seed)) is None:
            return self._retold(seat, seed, may_redeal=True)
        redeal, slots, actions = deal
        state = self._with(slots, (self._history, redeal), self._trace)
        state._actions = actions
        return state

    @property
    def world(self) -> Inspector:
        """Zones, cards and variables by their names in the rules: read-only, nothing hidden."""
        from rulelang.runtime.inspector import Inspector

        return Inspector(self._machine, self._slots)

    @property
    def position(self) -> Hashable:
        """A key for search within one game and table size, without history or generator."""
        from rulelang.runtime.position import position

        return position(self._machine, self._slots)

    def offers(self) -> list[OfferData]:
        """The legal actions as plain data. They are for the player who is to decide."""
        from rulelang.runtime.offers import offer

        layout, slots = self._machine.layout, self._slots
        pairs = zip(self.actions, self._machine.words.labels_of(slots, self.actions), strict=True)
        return [offer(layout, slots, self.player, action, label) for action, label in pairs]

    def describe(self, action: str) -> str:
        """A legal action for its player to read: its text, and where its cards and groups lie."""
        from rulelang.runtime.offers import described

        return described(self._machine.layout, self._slots, self.player, self._find(action))

    def measure(self, name: str, seat: int | None = None) -> int:
        """The value of a `measure` that the rules declare, for `seat` if it takes a player."""
        measures = self._machine.measures
        if name not in measures:
            raise UsageError(f"there is no measure called {name!r}{suggestion(name, measures)}")
        function, takes_seat = measures[name]
        return int(self._measured(function, self._seat(seat) if takes_seat else None))

    def to_json(self) -> str:
        """The saved game: rules, options, seed and actions. It shows every hidden card."""
        from rulelang.runtime import record

        return record.write(self._machine, self._history, self._slot(at.NAMES))

    def _mark_actions(self, spots: Mapping[str, tuple[int, int]], layer: int, mask: Any) -> None:
        flags = memoryview(mask)
        for action in self.actions:
            own, number = spots[action]
            if own >= layer:
                flags[number if own == layer else -1] = 1

    def _shuffled(
        self, zones: tuple[int, ...], pools: tuple[int, ...], order: int, seed: int, step: Redeal
    ) -> State | None:
        """For `sampler.py`, which deals by itself if this gives None."""
        return None

    def _with(self, slots: at.Slots, history: past.History, trace: Kept) -> State:
        """A state of this back end, whose slots hold this one's values in other places.

        But where only a secure generator kept this one in Python, a seed frees the new one.
        """
        state = make_state(self._machine, slots, history, trace)
        is_freed = is_secure(self._slots[at.RANDOM]) and not is_secure(slots[at.RANDOM])
        return handed_back(state) if is_freed and not slots[at.RESIGNED] else state

    def _without_key(self) -> State:
        """A state to deal from. Each deal has a seed, so a secure generator can be left out."""
        if self._module or not is_secure(self._slots[at.RANDOM]):
            return self
        slots = self._slots.copy()
        slots[at.RANDOM] = generator_for(0)
        return self._with(slots, self._history, self._trace)

    def _after(self, step: str | dict[str, Any]) -> State:
        """The state after a step of a saved game: an action, a resignation or a re-deal."""
        if isinstance(step, str):
            is_plain = not self.resigned and not isinstance(step, Resignation)
            return self.apply(step) if is_plain else self._step(step)
        if "resign" in step:
            seats = [seat_name(seat) for seat in range(self.players)]
            if step["resign"] not in seats or self.is_over:
                raise IllegalAction("no such seat can resign")
            return self._step(resignation(seats.index(step["resign"])))
        from rulelang.runtime.hidden.resample import repeat

        return self._redealt(repeat(self._machine, self._slots, self._traced(), step))

    def _retold(self, seat: int, seed: int, *, may_redeal: bool = False) -> State:
        """The end of another past that `seat` cannot tell from this one."""
        from rulelang.runtime.hidden.sampling import other_pasts

        for other in other_pasts(self._traced(), seat, seed, may_redeal=may_redeal):
            # The search runs in another build, so the game's own has the last word.
            with contextlib.suppress(IllegalAction, PlayError):
                state = reduce(State._followed_by, other.steps, self._at(other.start))
                if other.fits(state, self, seat):
                    return state
        return self

    def _at(self, earlier: past.Start | Trace) -> State:
        """The state at some start of this game, or at an earlier moment of this very play."""
        if isinstance(earlier, tuple):
            return begin(self._machine, *earlier, self._slot(at.NAMES))
        cache, machine = earlier.step.cache, self._machine
        if machine not in cache:
            start, steps = past.unwind(earlier.history)
            cache[machine] = reduce(State._followed_by, steps, self._at(start))
        reached: State = cache[machine]
        return reached._with(reached._slots, earlier.history, earlier)

    def _followed_by(self, step: str | Redeal) -> State:
        return self._after(step) if isinstance(step, str) else self._redealt(step)

    def _redealt(self, redeal: Redeal) -> State:
        slots = redeal.apply(self._machine, self._slots)
        return self._with(slots, (self._history, redeal), self._trace)

    def _traced(self) -> Trace:
        from rulelang.runtime.trace import catch_up

        trace = catch_up(self._machine, self._history, self._trace, self._slot(at.NAMES))
        self._trace = trace
        return trace

    def _watcher(self, seat: int | Spectator) -> Watcher:
        return Public((1 << self.players) - 1) if seat is SPECTATOR else self._seat(seat)

    def _seat(self, seat: object) -> int:
        if not hasattr(seat, "__index__") or not 0 <= seat.__index__() < self.players:
            raise UsageError(f"seats are numbered 0 to {self.players - 1}, not {seat!r}")
        return int(seat.__index__())

    def _find(self, text: object) -> Action:
        """The legal action that a text means, whatever its spacing and quotes."""
        from rulelang.runtime.refusal import explain

        if not isinstance(text, str):
            raise IllegalAction(f"expected one of state.actions, or its text, not {text!r}")
        actions = self.actions
        if text in actions:
            return actions[actions.index(text)]
        words = words_of(text[: limits.FILE_BYTES])
        for action in actions:
            if words_of(action) == words:
                return action
        raise explain(self._traced(), text, actions)

    def _stuck(self) -> PlayError:
        ask = self._slots[0]
        decision = self._machine.decisions[ask[0]]
        message = f"{seat_name(ask[1])} has no legal action in '{decision.name}'"
        return PlayError(Problem(decision.span, message), self)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, State):
            return NotImplemented
        return (
            self.players == other.players
            and self._machine.rules == other._machine.rules
            and past.same(self._history, other._history)
        )

    def __hash__(self) -> int:
        return hash(
            (self.turns, plain_generator(self._slot(at.RANDOM)), past.recent(self._history, 24))
        )

    def __copy__(self) -> State:
        return self

    def __deepcopy__(self, memo: object) -> State:
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        start, steps = past.unwind(self._history)
        machine = self._machine
        return replay, (machine.rules, machine.mode, start, steps, self._slot(at.NAMES))

    def __repr__(self) -> str:
        who = "chance" if self.player is None else seat_name(self.player)
        status = f"over, winners {self.winners}" if self.is_over else f"{who} to decide"
        return f"<State after {len(self.history)} actions: {status}>"


def make_state(
    machine: Machine, slots: at.Slots, history: past.History, trace: Kept = None
) -> State:
    state = _new(State)
    state._machine = machine
    state._slots = slots
    state._history = history
    state._actions = None
    state._trace = trace
    return state


def begin(
    machine: Machine, seed: Seed | None, scenario: str = "", names: Names | None = None
) -> State:
    """The first state. The seed is None exactly when the machine's chance is explicit."""
    if not isinstance(seed, Key) and (interpreter := machine.interpreter):
        generator = plain_generator(generator_for(seed))
        if state := interpreter.begin(
            machine.entries[scenario], generator, names, (seed, scenario)
        ):
            return state  # type: ignore[no-any-return]
        return handed_back(begin_in_python(machine, seed, scenario, names))
    return begin_in_python(machine, seed, scenario, names)


def begin_in_python(
    machine: Machine, seed: Seed | None, scenario: str = "", names: Names | None = None
) -> State:
    slots = machine.begin(generator_for(seed), scenario, names)
    return make_state(machine, slots, (None, (seed, scenario)))


def handed_back(state: State) -> State:
    """A state that Python has made for the interpreter, as a native one again if it fits."""
    machine = state._machine
    # Where the limits are loosely kept, a number may have outgrown a word.
    if not machine.interpreter or machine.layout.meaning.keeps(OldFault.LIMITS_LOOSELY_KEPT):
        return state
    slots = for_the_interpreter(state._slots)
    return machine.interpreter.adopt(slots, state._history, state._trace) or state


def starter(machine: Machine) -> Callable[[int], State]:
    """The quickest way from a seed to the first state."""
    return machine.interpreter.start if machine.interpreter else partial(begin_in_python, machine)


def replay(
    rules: Rules, mode: Mode, start: past.Start, steps: list[Any], names: Names | None = None
) -> State:
    """Rebuild a state from its start and its steps, for pickles and saved games."""
    from rulelang.runtime.record import damaged
    from rulelang.runtime.redeal import BadRedeal

    try:
        state = begin(rules.machine(mode), *start, names)
    except PlayError as error:
        raise damaged(f"in setup, {error}") from None
    for number, step in enumerate(steps, start=1):
        try:
            state = state._after(step)
        except (IllegalAction, BadRedeal, PlayError) as error:
            raise damaged(f"at action {number}, {error}") from None
    return state


def checked_seed(seed: object) -> int:
    """A seed as a number below 2**64; a fresh one for None."""
    if seed is None:
        return int.from_bytes(os.urandom(6))
    if not hasattr(seed, "__index__"):
        raise UsageError(f"a seed is a whole number, not {seed!r}")
    return int(seed.__index__()) & MASK
