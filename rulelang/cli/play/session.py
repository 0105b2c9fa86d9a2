"""One sitting: whose decision it is, what they typed, and keeping the game safe."""

from __future__ import annotations

import contextlib
import os
import random
import tempfile
import zlib
from collections.abc import Callable, Sequence

from rich.text import Text

from rulelang import Action, IllegalAction, PlayError, State, UsageError, engine, limits
from rulelang.cli import saved, terminal
from rulelang.cli.play import undo
from rulelang.cli.play.display import Display, events_of, view_of
from rulelang.cli.play.keyboard import Keyboard, NoInput, interrupted_by_signals
from rulelang.cli.play.lookup import look
from rulelang.cli.play.menu import Menu
from rulelang.engine import seat_name
from rulelang.errors import Problem, counted, printable, suggestion
from rulelang.lab.bots import BotError, bot_named, decide
from rulelang.words import first_few, listed

HUMAN = "human"

_HELP = """\
Type a choice's number or its words. Enter alone takes the only choice, when there is one.
  table        draw the table again
  choices      list every choice
  look NAME    a closer look at a card, zone, row, table or action
  log          the whole game so far, as you saw it ('log all' leaves out nothing)
  undo         take back your last decision
  save [FILE]  save the game, and keep it saved there
  quit         save and leave, as Ctrl-C and Ctrl-D do
If the game has an action of the same name, put / before the command."""
_MOST_LINES_OF_STORY = 60
_STEPS_BEFORE_A_FAILURE = 8


class Session:
    def __init__(self, state: State, seats: Sequence[str], path: str | None) -> None:
        self.seats = list(seats)
        self.bots = {seat: bot_named(name) for seat, name in enumerate(seats) if name != HUMAN}
        self.humans = [seat for seat in range(state.players) if seat not in self.bots]
        self.states = list(engine.states_until(state))
        self.path = path
        you = "(you)" if len(self.humans) == 1 else ""
        names = [you if name == HUMAN else f"({printable(name)[-20:]})" for name in seats]
        self.display = Display(state, names)
        self.keyboard = Keyboard(self.display.console)
        self._seed = zlib.crc32(repr(state.seed).encode())
        self._kept = state if path and os.path.exists(path) else None
        self._has_secrets = self.display.components.has_secrets
        #: The seat whose view is on the screen.
        self._looking: int | None = None

    @property
    def state(self) -> State:
        return self.states[-1]

    def run(self) -> int:
        """Play until the game ends or the people leave, and return the exit status."""
        if self.path:
            self._save(self.path)
        with interrupted_by_signals():
            try:
                self._play()
            except EOFError:
                self._leave()
            except PlayError as error:
                self._report(error)
                return 1
            except (BotError, NoInput, KeyboardInterrupt, OSError):
                self._leave()
                raise
        return 0

    def _play(self) -> None:
        if self.humans:
            if notes := self.display.components.outline.about:
                self.display.say(notes, "italic")
            self.display.say("Type 'help' for the commands.", "dim")
        while True:
            self._let_bots_play()
            if self.path:
                self._keep()
            if self.state.player is not None:
                self._show_to(self.state.player)
                self._show_choices(in_full=False)
                self._read_until_something_changes()
            elif not self._finish():
                return

    def _let_bots_play(self) -> None:
        for _ in range(limits.PLAYOUT_DECISIONS):
            state = self.state
            if state.is_over or state.player in self.humans:
                return
            # From the game's seed and length alone, so that a resumed game goes on the same way.
            seed = self._seed << 24 ^ len(self.states)
            if state.player is None:
                outcomes, odds = zip(*state.outcomes, strict=True)
                action = random.Random(seed).choices(outcomes, odds)[0]
            else:
                action = decide(self.bots[state.player], state, seed)
            self._take(action)
        message = f"no person has had a decision for {limits.PLAYOUT_DECISIONS:,} steps"
        raise PlayError(Problem(engine.build_of(self.state).span, message), self.state)

    def _take(self, action: Action) -> None:
        engine.keep_events(self.state)
        self.states.append(self.state.apply(action))

    # ------------------------------------------------------------------ The screen

    def _hand_over(self, seat: int) -> None:
        self._has_secrets = self._has_secrets or _offers_hidden_cards(self.state)
        if seat != self._looking and len(self.humans) > 1 and self._has_secrets:
            self._cover()
            self.keyboard.discard_typing()
            self.keyboard.ask(f"Pass the keyboard to {seat_name(seat)}, then press Enter. ")
        self._looking = seat

    def _cover(self) -> None:
        if self._looking is not None and len(self.humans) > 1 and self._has_secrets:
            self.keyboard.wipe()
        self._looking = None

    def _show_to(self, seat: int) -> None:
        self._hand_over(seat)
        self.display.console.line()
        self.display.table(view_of(self.state, seat))
        self._tell_news(seat)
        self.display.heading()

    def _tell_news(self, seat: int) -> None:
        last = undo.last_choice(self.states, seat)
        since = view_of(self.states[last.start], seat) if last else None
        events = events_of(self.states[last.start + 1 :] if last else [self.state], seat)
        lines = self.display.narrate(events, since)
        if (extra := len(lines) - _MOST_LINES_OF_STORY) > 1:
            lines = [Text(f"({extra} earlier lines: type 'log')", "dim"), *lines[extra:]]
        if lines:
            self.display.heading("What happened")
            self.display.show(lines)

    def _show_choices(self, *, in_full: bool) -> None:
        view, display = view_of(self.state, self._looking), self.display
        if not self.state.is_over:
            display.show(
                Menu(self.state).lines(display.styles, view, display.width, in_full=in_full)
            )

    def _finish(self) -> bool:
        """Show the end of the game. Returns whether an undo has opened it again."""
        display = self.display
        if not self.humans:
            display.show(display.narrate(events_of(self.states, None)))
            display.table(view_of(self.state, None))
            display.result(self.state)
        # Each person sees the end as their own seat does, beginning with who is looking.
        order = sorted(self.humans, key=lambda seat: seat != self._looking)
        for seat in order if self._has_secrets else order[:1]:
            self._show_to(seat)
            display.result(self.state)
            self._read_until_something_changes()
            if not self.state.is_over:
                return True
        return False

    # ------------------------------------------------------------------ What is typed

    def _read_until_something_changes(self) -> None:
        state, seat = self.state, self._looking
        assert seat is not None
        menu = None if state.is_over else Menu(state)
        if menu is None:
            self.display.say("Press Enter to finish, or type 'save', 'log' or 'undo'.", "dim")
        while self.state is state:
            typed = self.keyboard.ask(f"{seat_name(seat)}> ")
            name, _, argument = typed.removeprefix("/").partition(" ")
            command = self._commands().get(name.lower())
            if menu is not None and (action := menu.exactly(typed)):
                self._take(action)
            elif menu is not None and (amount := menu.amount(typed)):
                self._take_amount(amount)
            elif command and (menu is None or typed[0] == "/" or not menu.loosely(typed)):
                command(argument.strip())
            elif menu is not None:
                self._interpret(menu, typed)
            elif not typed:
                return
            else:
                self.display.say("The game is over. Press Enter to finish.")
        while len(self.states) > 1 and undo.is_padding(self.states[-2], self.state):
            self._take(self.state.actions[0])

    def _take_amount(self, amount: str) -> None:
        try:
            for digit in engine.digits_of(self.state, amount):
                self._take(engine.find_action(self.state, digit))
        except IllegalAction as refusal:
            self.display.say(str(refusal), "red")

    def _interpret(self, menu: Menu, typed: str) -> None:
        """Take the one action that a loosely typed line means, or say what is wrong with it."""
        numbers = {action: number for number, action in menu.choices.items()}
        near = menu.loosely(typed)
        # What may be the start of a command must not make a move.
        if not near and not any(name.startswith(typed.lower()) for name in self._commands()):
            near = menu.abbreviated(typed)
        if not typed or typed.isdigit():
            problem = f"There is no choice {typed[:20]}. " if typed else ""
            self.display.say(problem + menu.advice())
        elif len(near) == 1:
            self._take(near[0])
        elif menu.amounts:
            self.display.say(menu.advice())
        elif near:
            some = [f"{numbers[action]} ({menu.offers[action]['label']})" for action in near]
            self.display.say(f"That could be {listed(first_few(some, 6), 'or')}.")
        else:
            try:
                self._take(engine.find_action(self.state, typed))
            except IllegalAction as refusal:
                is_unknown = not refusal.place and not suggestion(
                    typed, self.display.components.schema.actions
                )
                hint = suggestion(typed, self._commands()) if is_unknown else ""
                self.display.say(f"{refusal}{hint}", "red")

    def _commands(self) -> dict[str, Callable[[str], None]]:
        display = self.display
        return {
            "help": lambda _: display.say(_HELP),
            "?": lambda _: display.say(_HELP),
            "table": self._redraw,
            "choices": lambda _: self._show_choices(in_full=True),
            "look": self._look,
            "log": self._log,
            "undo": self._undo,
            "save": self._save_as,
            "quit": self._quit,
        }

    def _redraw(self, _: str) -> None:
        self.display.table(view_of(self.state, self._looking))
        self.display.heading()
        self._show_choices(in_full=False)

    def _look(self, name: str) -> None:
        view = view_of(self.state, self._looking)
        self.display.show(look(self.display.styles, view, name, self.display.width))

    def _log(self, how: str) -> None:
        events = events_of(self.states, self._looking)
        self.display.show(self.display.narrate(events, full=how == "all"))

    def _undo(self, _: str) -> None:
        assert self._looking is not None
        steps = undo.last_choice(self.states, self._looking)
        if not steps:
            self.display.say("You have made no decision to take back.")
        elif not (warning := undo.warning(self.states[steps.start :])) or self.keyboard.agrees(
            f"{warning} Undo anyway?"
        ):
            taken = [engine.last_action(self.states[step + 1]) for step in steps]
            self.display.say(f"Took back: {undo.in_words(taken)}")
            del self.states[steps.start + 1 :]

    def _quit(self, _: str) -> None:
        raise EOFError

    # ------------------------------------------------------------------ Keeping the game

    def _save(self, path: str) -> None:
        if path != self.path or self._kept is not self.state:
            saved.write(path, self.state, self.seats)
            self.path, self._kept = path, self.state

    def _keep(self) -> None:
        assert self.path is not None
        try:
            self._save(self.path)
        except UsageError as error:
            self.display.say(f"The game is not saved: {error}", "red")

    def _save_as(self, name: str) -> None:
        path = os.path.expanduser(name.strip("\"'")) or self.path or self._new_path()
        is_taken = path != self.path and os.path.lexists(path)
        if is_taken and not self.keyboard.agrees(f"'{printable(path)}' exists. Replace it?"):
            return
        try:
            self._save(path)
            self.display.say(f"Saved to {path}.")
        except UsageError as error:
            self.display.say(f"The game is not saved: {error}", "red")

    def _new_path(self, folder: str = "") -> str:
        return saved.unused_name(self.display.components.game.title, folder)

    def _rescue(self) -> str:
        """Save wherever it can be done, and return the path as a shell would take it."""
        for path in filter(None, (self.path, self._new_path())):
            with contextlib.suppress(UsageError):
                self._save(path)
                return terminal.for_shell(path)
        self._save(path := self._new_path(tempfile.mkdtemp(prefix="rulelang-")))
        return terminal.for_shell(path)

    def _leave(self) -> None:
        # Save before saying anything: the terminal may be gone.
        path = self._rescue() if self.path or not self.state.is_over else None
        with contextlib.suppress(OSError):
            self._cover()
            self.display.console.line()
            if path and not self.state.is_over:
                self.display.say(f"Saved. To go on: rulelang play {path}")

    def _report(self, error: PlayError) -> None:
        """Say which rule failed and what led there, with nothing that the reader may not see."""
        reader = self._looking if self._looking is not None else next(iter(self.humans), None)
        path, state = self._rescue(), self.state
        lines = self.display.narrate(events_of(self.states, reader))[-2 * _STEPS_BEFORE_A_FAILURE :]
        who = "chance" if state.player is None else seat_name(state.player)
        if error.state is None or error.state != state:
            step = f"It failed while {who} was thinking ahead."
        elif error.action is None:
            step = f"It failed while listing what {who} may do."
        else:
            is_known = reader in (None, state.player) or not self._has_secrets
            step = (
                f"It failed at {who}: {error.action}" if is_known else f"It failed at {who}'s move."
            )
        self.display.console = terminal.console(stderr=True)
        self.display.console.print(terminal.text(str(error)), soft_wrap=True)
        self.display.say(
            f"The game had reached this point, after {counted(len(self.states) - 1, 'action')}:"
        )
        self.display.show(Text("  ") + line for line in lines)
        self.display.say(f"{step}\nThe game is saved. To see all of it: rulelang replay {path}")


def _offers_hidden_cards(state: State) -> bool:
    """Whether a choice names a card that not every seat can see."""
    cards = (card for action in state.actions for card in engine.cards_named(action))
    everyone = engine.layout_of(state).everyone
    return any(engine.audience_of(state, card) != everyone for card in cards)
