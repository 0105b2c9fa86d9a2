"""Say why an action is illegal, in the words of the rule that forbids it."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import Any

from rulelang.errors import IllegalAction, Span, printable, suggestion
from rulelang.runtime.actions import Action, ActionKind, kind_of, words_of
from rulelang.runtime.layout import ASK, Layout, Slots
from rulelang.runtime.machine import OVER
from rulelang.runtime.names import person
from rulelang.runtime.naming import argument_label
from rulelang.runtime.trace import Trace
from rulelang.runtime.types import Kind


def explain(trace: Trace, text: str, legal: tuple[Action, ...]) -> IllegalAction:
    machine, slots = trace.machine, trace.step.slots
    ask = slots[ASK]
    shown = printable(text[:200])
    if ask is OVER:
        return IllegalAction(f"cannot {shown}: the game is over", reason="the game is over")
    if ask[0] in machine.chances:
        return IllegalAction(f"'{shown}' is not one of this chance step's outcomes")
    decision = machine.decisions[ask[0]]
    name, *words = typed = words_of(text) or [""]
    known = {kind.name for other in machine.decisions.values() for kind in other.actions}
    if name not in known and (near := _begun_with(typed, sorted(known))):
        name, words = near[0], typed[near[1] :]
    # An action with optional parameters has several forms.
    forms = [kind for kind in decision.actions if kind.name == name]
    guard = place = None
    if not forms:
        if name in known:
            offered = ", ".join(dict.fromkeys(action.name for action in legal))
            reason = f"the decision now is '{decision.name}', which offers {offered}"
        else:
            reason = f"there is no action called '{printable(name[:200])}'{suggestion(name, known)}"
    else:
        inquiries = [Inquiry(machine.layout, slots, kind, words, legal) for kind in forms]
        for each in inquiries:
            machine.call(machine.explainers[ask[0], each.kind], slots, ask, each)
        inquiry = max(reversed(inquiries), key=lambda each: each.progress)
        reason = inquiry.reason + (suggestion(text, legal) if not inquiry.place else "")
        guard, place = inquiry.guard, inquiry.place
    reason, where = printable(reason), f" ({place})" if place else ""
    message = f"{person(slots, ask[1])} cannot {shown}: {reason}{where}"
    return IllegalAction(message, reason=reason, guard=guard, place=place)


def _loose(words: Iterable[str]) -> list[str]:
    """Words as `play` reads them, whatever their case, quotes and `_`."""
    return re.findall('[^\\s_"\u201c\u201d]+', " ".join(words).lower())


def _begun_with(words: list[str], names: Iterable[str]) -> tuple[str, int] | None:
    """The longest name that the first words loosely spell, and how many words that takes."""
    spelt = {tuple(_loose([name])): name for name in names}
    for count in range(min(len(words), max(map(len, spelt), default=0)), 0, -1):
        if name := spelt.get(tuple(_loose(words[:count]))):
            return name, count
    return None


class Inquiry:
    """Steers an action's generated explainer through the values that a text names."""

    def __init__(
        self,
        layout: Layout,
        slots: Slots,
        kind: ActionKind,
        words: list[str],
        legal: tuple[Action, ...],
    ) -> None:
        self.layout = layout
        self.slots = slots
        self.kind = kind
        self.words = words
        self._offered = [action._values for action in legal if kind_of(action)[:2] == kind[:2]]
        spoken = " ".join(f"<{p.name}>" for p in kind.parameters if not p.is_silent)
        self.reason = f"it is written '{f'{kind.name} {spoken}'.strip()}'"
        #: The rule that is in the way, if one is.
        self.place: Span | None = None
        self.guard: str | None = None
        self.progress = -1
        #: Where each parameter's words begin, which rests on how the one before was read.
        self._starts = {0: 0}

    def matching(self, index: int, values: Iterable[Any], source: Span) -> list[Any]:
        """The values of a parameter that the text could mean."""
        parameter, start, width = (
            self.kind.parameters[index],
            self._starts[index],
            self._width(index),
        )
        if len(rest := self.words[start:]) < width:
            return []
        is_card = parameter.type.kind == Kind.CARD
        spelt = [
            (v, self._words(index, v)) for v in values if not is_card or self._is_known(index, v)
        ]
        names = [*(" ".join(words) for _, words in spelt), *(self.layout.names if is_card else ())]
        if width and (near := _begun_with(rest, names)):
            width = near[1]
        wanted, self._starts[index + 1] = rest[:width], start + width
        found = [v for v, words in spelt if parameter.is_silent or words == wanted]
        found = found or [v for v, words in spelt if _loose(words) == _loose(wanted)]
        if not found:
            what = f"'{' '.join(wanted)}' does not fit" if wanted else "nothing fits"
            self._note(2 * index + 1, f"{what} '{source.words}'", source)
        return found

    def unmet(self, bound: int, name: str, span: Span) -> None:
        """A guard has failed, with `bound` of the parameters known."""
        rule = f"'{name.replace('_', ' ')}': " if name else ""
        self._note(2 * bound, f"the rules require {rule}{span.words}", span, name)

    def _is_known(self, index: int, card: int) -> bool:
        """A hidden card is answered for as if it were not there, or asking would find it out."""
        audience = self.layout.card_audience(self.slots, card)
        return bool(audience >> self.slots[ASK][1] & 1) or any(
            values[index] == card for values in self._offered
        )

    def _note(self, progress: int, reason: str, place: Span, guard: str = "") -> None:
        if progress > self.progress:
            self.progress, self.reason = progress, reason
            self.place, self.guard = place, guard or None

    def _width(self, index: int) -> int:
        parameter = self.kind.parameters[index]
        if parameter.type.kind == Kind.GROUP:
            return max(1, len(self.layout.group_fields[parameter.type.name]))
        return 0 if parameter.is_silent else 1

    def _words(self, index: int, value: Any) -> list[str]:
        type_ = self.kind.parameters[index].type
        return words_of(argument_label(self.layout, self.slots, value, type_))
