"""The result of an ending in English: who scores what, and who wins."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from rulelang.rulebook.document import Item, sentence
from rulelang.rulebook.names import YOU
from rulelang.rulebook.phrases import Phrases
from rulelang.rulebook.sentences import Sentences
from rulelang.rulebook.terms import Term, branched


def result(sentences: Sentences, lines: Sequence[Term]) -> Iterator[Item]:
    clauses = {line.kind: line.items[0] for line in lines}
    if "scores" in clauses:
        yield from _scores(sentences, clauses["scores"])
    if "winners" in clauses:
        yield Item(0, f"{sentence(_winners(sentences.phrases, clauses['winners']))}.")
    elif "scores" in clauses:
        yield Item(0, "The highest score wins, and players who tie for it share the win.")
    else:
        yield Item(0, "Nobody wins.")


def _scores(sentences: Sentences, scores: Term) -> Iterator[Item]:
    phrases = sentences.phrases
    loops = list(scores.items[1].items) if scores.kind == "mapped" else []
    if len(loops) != 1 or not loops[0].items[2].is_built_in("seats", "players"):
        yield Item(0, f"The scores, in the order of the seats, are {phrases.of(scores)}.")
        return
    lead, score = f"Each {phrases.selections.named(loops[0])} scores", scores.items[0]
    if score.kind == "choice":
        yield from sentences.nested(lead, Term("block", (branched(Term("return", (score,))),)), 0)
    else:
        yield Item(0, f"{lead} {phrases.of(score)}.")


def _winners(phrases: Phrases, winners: Term) -> str:
    if winners.kind == "list" and not winners.items:
        return "nobody wins"
    who = phrases.of(winners)
    if who == YOU:
        return "you win"
    is_single = winners.type.kind == "player" or (winners.kind == "list" and not winners.items[1:])
    return f"the winner is {who}" if is_single else f"the winners are {who}"
