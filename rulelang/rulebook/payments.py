"""A payment's clauses in English, in the order in which they take effect."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from rulelang.rulebook.document import Item, sentence, stressed
from rulelang.rulebook.sentences import Sentences
from rulelang.rulebook.terms import Term
from rulelang.rulebook.words import listed
from rulelang.runtime.types import CARD

_PAYER, _CARD, _AMOUNT = map(stressed, ("payer", "card", "amount"))
_LIMITS = {"exempt": "cannot be picked", "optional": "need not be picked"}


def payment(sentences: Sentences, clauses: Sequence[Term]) -> Iterator[Item]:
    phrases = sentences.phrases
    sources = [clause.items[1] for clause in clauses if clause.kind == "source"]
    funds = [phrases.of(source) for source in sources if source.type.kind == "int"]
    places = [phrases.selections.place(s, CARD) for s in sources if s.type.kind != "int"]
    cases = {c.items[0].text: c.items[-1] for c in clauses if c.kind == "case"}
    if "short" in cases:
        lead = f"first, if the {_PAYER} cannot cover the {_AMOUNT}"
        yield from sentences.nested(lead, cases["short"], 0)
    if not sources:
        yield Item(0, f"The {_AMOUNT} is paid in full, and comes from no player.")
    if funds:
        yield Item(
            0, f"The {_AMOUNT} is taken from {', then from '.join(funds)}, as far as that goes."
        )
    if places:
        lead = "for the rest, " * bool(funds) + f"the {_PAYER} picks cards {listed(places, 'or')}"
        end = f"until the {_AMOUNT} is reached or no more can be picked"
        yield Item(0, f"{sentence(lead)}, one by one, {end}.")
    for clause in clauses:
        if clause.kind == "worth":
            yield Item(0, f"A {_CARD} counts for {phrases.of(clause.items[0])}.")
        elif clause.kind in _LIMITS and (test := clause.items[1]).truth is not False:
            condition = "" if test.truth else f" if {phrases.test(test)}"
            yield Item(0, f"A {_CARD} {_LIMITS[clause.kind]}{condition}.")
    for clause in clauses:
        if clause.kind == "deliver":
            yield from sentences.nested("then", clause.items[-1], 0)
    if "overpaid" in cases:
        yield from sentences.nested("if too much was paid", cases["overpaid"], 0)
