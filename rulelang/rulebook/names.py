"""How a name from a rules file fits into an English sentence, going by its words and its type."""

from __future__ import annotations

import re
from collections.abc import Callable

from rulelang.rulebook.document import in_quotes
from rulelang.rulebook.words import spaced, type_in_words
from rulelang.runtime.types import Kind, Type

YOU = "you"
#: Puts a link or a stress on the words that come from a name.
Marker = Callable[[str], str]

PREPOSITIONS = frozenset(
    "of on at by for in to from with after before over under into onto against per".split()
)
PARTICLES = frozenset("out up down off away aside back below above".split())
_PARTICIPLES = frozenset(
    """taken drawn shown given broken stolen hidden chosen thrown frozen seen won lost held kept led
    paid sold built dealt spent bought caught done gone laid left""".split()
)
_ADJECTIVES = frozenset(
    """open free loose safe ready alive dead asleep immune active empty full complete best worst
    other mine own new old next last plain due wild legal blind broke""".split()
)
#: Words that cannot follow "the" at the start of a noun.
_UNFIT = frozenset("everyone everybody everything each every all any some same no not went".split())
_MODALS = ("can", "may", "must", "will", "should")
_VERBS = frozenset(
    """needs takes holds owns owes wins loses earns charges comes goes fits beats matches follows
    covers contains allows pays knows leads makes gets keeps sits skips touches blocks controls
    belongs lacks stands reaches""".split()
)
_COPULAS = ("is", "are", "was", "were", "has", "have")
_IRREGULAR = {"dice": "die", "men": "man", "people": "person"}
_FIRST_VERB = re.compile("(\x03[^\x04]*\x04)?([a-z]+)")


def article(noun: str) -> str:
    letters = re.sub("^(\x03[^\x04]*\x04|\\W)+", "", noun).lower()
    return f"{'an' if re.match('[aeio]|u(?!ni|s[ea]|ti)', letters) else 'a'} {noun}"


def plural(noun: str) -> str:
    if re.search("[^aeiou]y$", noun):
        return f"{noun[:-1]}ies"
    return noun if is_plural(noun) else noun + ("es" if re.search("([sx]|[cs]h)$", noun) else "s")


def is_plural(name: str) -> bool:
    """Whether the noun at the head of a name is: "cards" in `cards_held`, or in `cards_to_go`."""
    words = spaced(name).lower().split() or [""]
    head = words[_head_of(words)]
    return head in _IRREGULAR or bool(re.search("..[^siu]s$", head))


def singular(name: str) -> str:
    """A name with the noun at its head in the singular: `cards_held` gives "card held"."""
    words = spaced(name).split() or [name]
    if is_plural(name):
        head = words[index := _head_of(words)]
        regular = re.sub(
            "(?<=[cs]h)es$|(?<=ss)es$|(?<=x)es$|s$", "", re.sub("(?<=..)ies$", "y", head)
        )
        words[index] = _IRREGULAR.get(head, regular)
    return " ".join(words)


def _head_of(words: list[str]) -> int:
    ends = (i for i, word in enumerate(words) if i and (word in PREPOSITIONS or _describes(word)))
    return next(ends, 0) - 1


def is_verb(name: str) -> bool:
    """Whether the name of a value can only be a verb: `owes` is, but `wins` may count wins."""
    return name in ("owes", "owns", "earns", "knows", "gets", "keeps", "pays", "loses")


def noun_for(type_: Type) -> str:
    """What one value of a type is called."""
    if type_.kind == "card":
        kind = type_in_words(type_.name)
        return "card" if kind in ("", "Card") else kind if kind.endswith("Card") else f"{kind} card"
    if type_.kind in ("row", "group"):
        return type_in_words(type_.name).lower()
    nouns = {"int": "number", "player": "player", "zone": "place", "cards": "set", "list": "list"}
    return nouns.get(type_.kind, "value")


def item_of(type_: Type) -> Type:
    return (
        type_.item
        if type_.kind == "list"
        else Type(Kind.CARD, type_.name * (type_.kind == "cards"))
    )


def as_noun(name: str, type_: Type, mark: Marker) -> tuple[str, bool]:
    """A name as a noun, and whether it is plural. `free` is "free cards", and `hand` is "hand"."""
    words = spaced(name).split() or [name]
    is_many = type_.kind in ("cards", "zone", "list")
    is_cards = type_.kind in ("card", "cards", "zone") or item_of(type_).kind == "card" * is_many
    noun = "card" if is_cards else noun_for(item_of(type_) if is_many else type_)
    noun = plural(noun) if is_many else "amount" if type_.kind == "int" else noun
    marked = mark(" ".join(words))
    if words[0] in _UNFIT:
        return f"{in_quotes(' '.join(words), mark)} {noun}", is_many
    if words[0] in PREPOSITIONS or (len(words) == 1 and words[0] in PARTICLES):
        return f"{noun} {marked}", is_many
    if type_.kind == "zone" and re.fullmatch("[a-z]{3,}ing", name):
        return f"{marked} {noun}", True
    if all(_describes(word) or word in (*PARTICLES, "just") for word in words):
        return f"{marked} {noun}", is_many
    return marked, (is_many or type_.kind == "int") and is_plural(name)


def is_statement(name: str, arguments: int) -> bool:
    """Whether the name of a test says something of its arguments, as `is_full` does of one."""
    if clause(name, True, str):
        return True
    if arguments == 0:
        return name.partition("_")[0] in _MODALS
    takes_two = name.rpartition("_")[2] in PREPOSITIONS or name in _VERBS
    return arguments <= 1 + takes_two and bool(said_of("it", name, True, str))


def said_of(
    subject: str, name: str, holds: bool, mark: Marker, *, many: bool = False, now: bool = False
) -> str | None:
    """What a flag's name says of something. With `now`, that it has just become so."""
    verb, *words = spaced(name).split() or [name]
    many = many or subject == YOU
    if clause(name, holds, mark):
        return None
    if verb in (*PREPOSITIONS, *PARTICLES, "all") or (_describes(verb) and not words):
        verb, words = "is", [verb, *words]
    elif _is_participle(verb):
        verb, words = "has", [verb, *words]
    rest = " ".join(words)
    is_perfect = verb == "has" and bool(words) and _is_participle(words[0])
    if is_perfect and now and not holds:
        said = f"no longer {_agreeing('counts', many)} as having {rest}"
    elif words and (verb in ("is", *_MODALS) or is_perfect):
        denial = ("now " if holds else "no longer ") if now else "not " * (not holds)
        said = f"{_agreeing(verb, many)} {denial}{rest}".replace("can not ", "cannot ")
        said = said.replace("must not ", "need not ").replace("must no ", "need no ")
    elif verb in _VERBS or (verb == "has" and words):
        if holds or now:
            said = f"{('now ' if holds else 'no longer ') * now}{_agreeing(verb, many)} {rest}"
        else:
            said = f"{'do' if many else 'does'} not {_agreeing(verb, True)} {rest}"
    else:
        return None
    return f"{subject} {mark(said.strip())}"


def clause(name: str, holds: bool, mark: Marker, *, now: bool = False) -> str | None:
    """A name that has its own subject, such as `market_is_open` or `ice_broken`."""
    words = spaced(name).split()
    if len(words) < 2 or words[0] in (*_COPULAS, *_MODALS, *_VERBS, *PREPOSITIONS):
        return None
    verb = next((i for i, word in enumerate(words[:-1]) if word in _COPULAS), None)
    if verb is None and _is_participle(words[-1]) and not _is_participle(words[0]):
        verb = len(words) - 1
        words.insert(verb, "are" if is_plural(words[-2]) else "is")
    if verb is None:
        return None
    if now:
        words[verb] = {"was": "is", "were": "are"}.get(words[verb], words[verb])
    words.insert(verb + 1, ("now" if holds else "no longer") if now else "not" * (not holds))
    return mark(" ".join(filter(None, words)))


def leading_to(name: str, type_: Type, mark: Marker) -> str:
    """A name that ends in a preposition, as a noun with it: "cards owned by", or "rent of"."""
    head, _, last = name.rpartition("_")
    noun = as_noun(head, type_, mark)[0]
    if _is_participle(head) and "_" not in head:
        noun = f"{noun.removeprefix(mark(head)).strip()} {mark(head)}"
    return f"{noun} {last}"


def acting(who: str, verb: str, *, many: bool = False) -> str:
    """A subject with its verb, which is given as it would follow "he"."""
    return f"{who} {_agreeing(verb, many or who == YOU)}"


def relative(pronoun: str, words: str, *, many: bool) -> str | None:
    """Words that begin with a verb in the singular, after "that" or "who"; None for any others."""
    match = _FIRST_VERB.match(words)
    if match is None or match[2] not in (*_COPULAS, *_MODALS, *_VERBS, "does", "cannot"):
        return None
    return f"{pronoun} {match[1] or ''}{_agreeing(match[2], many)}{words[match.end() :]}"


def _agreeing(verb: str, many: bool) -> str:
    irregular = {"is": "are", "has": "have", "was": "were", "does": "do", "goes": "go"}
    return irregular.get(verb) or re.sub("(?<=[cs]h)es$|s$", "", verb) if many else verb


def _is_participle(word: str) -> bool:
    return word in _PARTICIPLES or bool(re.search("..[^e]ed$", word))


def _describes(word: str) -> bool:
    return word in _ADJECTIVES or _is_participle(word) or bool(re.search("...able$", word))
