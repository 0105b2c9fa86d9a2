"""Set out a game's parts in the order in which one would teach them."""

from collections.abc import Iterator

from rulelang import Game, UsageError, engine
from rulelang.compiler import Compilation
from rulelang.rulebook.changes import marked_lists
from rulelang.rulebook.components import Components, with_like_cards_together
from rulelang.rulebook.document import Book, Mark, Section, Words, joined, name, words
from rulelang.rulebook.history import Edition, History
from rulelang.rulebook.reading import Reading, anchor_of, title_of
from rulelang.rulebook.sections import Sections
from rulelang.syntax import ast
from rulelang.variants.parts import CLAIMS, REMOVABLE
from rulelang.variants.rules import Key
from rulelang.words import capitalised, sizes_in_words, spaced

_PRECEDENCE = words("Where a house rule and a note on the game differ, the house rule holds.")
_CHAPTERS: dict[type[ast.Node], str] = {
    **dict.fromkeys((ast.Flow, ast.Phase), "The course of the game"),
    ast.Action: "Actions",
    ast.Decision: "Decisions",
    **dict.fromkeys((ast.Threat, ast.Reaction), "Reactions"),
    ast.Payment: "Paying",
    ast.Procedure: "How things are done",
    ast.Trigger: "What happens by itself",
    ast.Ending: "The end of the game",
    **dict.fromkeys((ast.Define, ast.Measure), "Glossary"),
}


def book_of(game: Game, players: int | None = None, *, only_changes: bool = False) -> Book:
    """The rules in force, with the house rules marked; or only how they differ from their base."""
    compilation = engine.compilation_of(game)
    size, editions = compilation.table_size(players), History(compilation).editions
    base = _base(editions, only_changes)
    old = Reading(compilation if base is editions[-1] else Compilation(base.file, [], {}))
    new, old_size = Reading(compilation, old), min(old.sizes, key=lambda other: abs(other - size))
    before, chapters = _lists(old, old_size), _lists(new, size)
    for title, found in chapters.items():
        chapters[title] = list(marked_lists(before[title], found, only_changes=only_changes))
    chapters["The cards"] = list(map(with_like_cards_together, chapters["The cards"]))
    sections = Sections(new, new.history.editions[base.number], only_changes)
    for title, key in _contents(new):
        chapters[title].append(sections.of(key))
    title, opening = compilation.rules.header.title.text, list(_opening(new, size))
    if only_changes:
        for key, part in base.parts.items():
            if key not in new.history.parts and key[0] in _CHAPTERS:
                heading = words(capitalised(title_of(part)))
                chapters[_CHAPTERS[key[0]]].append(Section(anchor_of(part), heading, Mark.REMOVED))
        chapters = {title: [s for s in found if s.mark] for title, found in chapters.items()}
        usual = list(_opening(old, old_size))
        if not any(chapters.values()) and opening[0] == usual[0]:
            opening.append(words("No rule is changed."))
        opening = [line for line in opening if line not in (*usual, _PRECEDENCE)]
        other = base.file.header.title.text
        title += (
            ": what the house rules change" if other == title else f": what differs from {other}"
        )
    return Book(words(title), opening, {title: found for title, found in chapters.items() if found})


def _base(editions: list[Edition], only_changes: bool) -> Edition:
    """The game without its house rules; or if it has none to show, the game that it extends."""
    *earlier, game = (edition for edition in editions if not edition.is_variant)
    if not only_changes or game is not editions[-1]:
        return game
    if game.number == 0:
        raise UsageError("--changes needs a variant, or a game that extends another")
    return earlier[-1] if len(game.file.header.bases) > 1 else editions[game.number - 1]


def _lists(reading: Reading, players: int) -> dict[str, list[Section]]:
    """All the chapters, in order, with only the sections that list components."""
    components = Components(reading, reading.compilation.layout(players))
    return {
        "The cards": [*components.cards(), *components.effects()],
        "The table": [*components.holdings(), *components.tables()],
        **{title: [] for title in _CHAPTERS.values()},
        "Glossary": [*components.variables()],
        "Options": [*components.options()],
    }


def _contents(reading: Reading) -> Iterator[tuple[str, Key]]:
    """Each part's chapter. The turn has its procedures after it, and a decision its actions."""
    parts, answered = reading.history.parts, {}
    course = reading.reached(reading.compilation.rules.all(ast.Flow), ast.Procedure)
    for key, part in parts.items():
        homes = reading.homes(part) if isinstance(part, ast.Action) else []
        if homes and all(isinstance(home, ast.Decision) for home in homes):
            answered[key] = homes[0]
    setup = (ast.Flow, ast.Stage.SETUP.value)
    for key in sorted(parts, key=lambda key: (key != setup, key[0] is ast.Procedure)):
        kind = ast.Flow if key[0] is ast.Procedure and parts[key] in course else key[0]
        if kind in _CHAPTERS and key not in answered and parts[key] in reading.in_play:
            answers = (action for action, decision in answered.items() if decision is parts[key])
            yield from ((_CHAPTERS[kind], told) for told in (key, *answers))


def _opening(reading: Reading, size: int) -> Iterator[Words]:
    """The goal, the players, and what each house rule says of itself."""
    compilation, editions = reading.compilation, reading.history.editions
    goal = reading.filled(" ".join(compilation.rules.notes))
    yield words(f"{goal} For {sizes_in_words(reading.sizes)} players.".strip())
    if len({tuple(compilation.layout(other).names) for other in reading.sizes}) > 1:
        yield words(f"The cards depend on the number of players, and are listed here for {size}.")
    for edition in editions[1:]:
        title, declarations = edition.file.header.title.text, edition.file.declarations
        if edition.is_variant:
            note = " ".join(x.text for x in declarations if isinstance(x, ast.Note))
            yield words(f"House rule: {title}. {reading.filled(note)}".strip())
        edits = (x for x in declarations if not _removes_a_claim(x))
        removals = (
            x for edit in edits for x in edit.walk() if isinstance(x, ast.Remove | ast.Drop)
        )
        if gone := joined(name(spaced(x.name.text)) for x in removals):
            yield words(f"{title} takes out: ", *gone, ".")
    if editions[-1].is_variant:
        yield _PRECEDENCE


def _removes_a_claim(line: ast.Node) -> bool:
    return isinstance(line, ast.Remove) and REMOVABLE[line.kind.text] in CLAIMS
