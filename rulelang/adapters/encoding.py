"""What an environment makes of a game: arrays for its states, and numbers for its actions."""

from __future__ import annotations

from functools import cached_property
from typing import Any

import attrs

from rulelang import Game, State
from rulelang.adapters.arguments import positive_or_none, switch, table
from rulelang.adapters.arrays import Arrays, Floats
from rulelang.adapters.choices import Choices
from rulelang.engine import Mode, Name


@attrs.frozen
class Settings:
    game: Game
    mode: Mode
    look_alikes: int | None = None
    relative: bool = False
    scaled: bool = False
    compact: bool = False

    @classmethod
    def checked(
        cls, rules: Game | Name, players: int | None, look_alikes: Any, **switches: Any
    ) -> Settings:
        """Raises UsageError."""
        game, mode = table(rules, players)
        most = positive_or_none("look_alikes", look_alikes)
        return cls(game, mode, most, **{name: switch(name, on) for name, on in switches.items()})


class Encoding:
    """Copies of an environment share it, and a pickle has only its settings."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        game, mode, relative = settings.game, settings.mode, settings.relative
        self.choices = Choices(
            game, mode, settings.look_alikes, relative=relative, compact=settings.compact
        )
        extra = "look_alike" if self.choices.has_skips else ""
        self.seen = Arrays(game, mode, relative=relative, scaled=settings.scaled, extra=extra)

    @cached_property
    def whole(self) -> Arrays:
        settings = self.settings
        return Arrays(settings.game, settings.mode, scaled=settings.scaled, is_whole=True)

    def offer(self, state: State, seat: int, skipped: int, array: Floats, mask: Any) -> None:
        """Fill in the observation and the mask of the seat that decides."""
        self.seen.fill(state, seat, array)
        self.choices.mark(state, seat, skipped, mask)
        if skipped:
            self.seen.set_extra(skipped, array)

    def __reduce__(self) -> tuple[Any, ...]:
        return Encoding, (self.settings,)

    def __deepcopy__(self, memo: object) -> Encoding:
        return self
