"""The errors and warnings of a file, each where its author can do something about it."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator, Sequence

import attrs

from rulelang import limits, review
from rulelang.check.warnings import WARNING
from rulelang.compiler import Checked, Compilation
from rulelang.editor import focus
from rulelang.editor.project import Desk, Project, Stack, claimed_by, is_a_sheet, kind_of, links_of
from rulelang.editor.wording import escaped, text_of
from rulelang.errors import Problem, RulesError, Source, Span, UsageError
from rulelang.meaning import Meaning
from rulelang.syntax import ast
from rulelang.variants.files import RulesFile
from rulelang.variants.rules import Rules


@attrs.frozen
class Finding:
    span: Span
    message: str
    is_warning: bool = False
    #: Another place that takes part, and how.
    related: tuple[Span, str] | None = None
    #: A stretch of text, and what to write there instead.
    fix: tuple[Span, str] | None = None


@attrs.frozen
class Report:
    """`findings` are in the file that was asked about, and in the others of its stack.

    `rests_on` has the names of the files that bear on them, unless no game was found for it.
    """

    findings: tuple[Finding, ...] = ()
    rests_on: frozenset[str] | None = None


def fresh_errors(project: Project, name: str) -> Report:
    """Quick enough for every keystroke, as it checks only what the file has a bearing on."""
    return _report(project, name, is_thorough=False)


def all_findings(project: Project, name: str) -> Report:
    """All that `rulelang check` would say: at every table size, in scenarios, and warnings."""
    return _report(project, name, is_thorough=True)


def errors_of(stack: Stack) -> Sequence[Problem]:
    """Like `fresh_errors`, but of all a stack's parts."""
    try:
        Checked(stack.game, [], Meaning.CURRENT, with_claims=True).survey()
    except RulesError as error:
        return error.problems
    return ()


def _report(project: Project, name: str, *, is_thorough: bool) -> Report:
    try:
        stack = project.stack(name)
    except RulesError as error:
        return Report(tuple(map(_finding, error.problems)))
    except UsageError as error:
        return Report((Finding(Span(Source(name, ""), 0, 0), str(error)),))
    file, is_alone = stack.file, stack.file is stack.game
    if is_alone and is_a_sheet(name):
        return Report()
    if is_alone and (rules := claimed_by(name)):
        message = f"these are claims about {os.path.basename(rules)}, which does not exist"
        findings = (*map(_finding, file.problems), Finding(_first_line(file), message))
        return Report(findings, frozenset([rules]))
    try:
        if stack.is_a_game:
            problems = _thorough(stack) if is_thorough else _fresh(stack)
        else:
            problems = [problem for layer in stack.layers() for problem in layer.file.problems]
    except RulesError as error:
        problems = list(error.problems)
    assert isinstance(file.reader, Desk)
    placed = tuple(_placed(file, problems))
    return Report(placed, frozenset(file.reader.sought) if stack.is_a_game else None)


def _fresh(stack: Stack) -> list[Problem]:
    source = stack.file.source

    def affected(rules: Rules) -> frozenset[ast.Node] | None:
        if is_a_sheet(source.name) or kind_of(stack.file) is ast.FileKind.GAME:
            return None
        own = (layer.declarations for layer in checked.layers if layer.file.source == source)
        return focus.affected_by(rules, next(own, ()))

    checked = Checked(stack.game, [], Meaning.CURRENT, with_claims=True, only=affected)
    checked.survey()
    return [
        problem
        for scenario in checked.model.scenarios.values()
        if scenario.node.span.source == source
        if not any(isinstance(line, ast.WithVariant) for line in scenario.node.body.lines)
        for problem in scenario.problems
    ][: limits.PROBLEMS]


def _thorough(stack: Stack) -> list[Problem]:
    game = Compilation(stack.game, [], {})
    try:
        faults = list({problem.span: problem for problem in review.faults(game)}.values())
    except UsageError as error:  # No table size suits the options.
        return [Problem(stack.game.header.span, str(error))]
    errors, outdated = [], {}
    inherited = [each for each in game.claims.scenarios.values() if each.is_inherited]
    for problem in faults:
        if scenario := next((each for each in inherited if _holds(each.span, problem.span)), None):
            message = (
                f'{WARNING}the inherited scenario "{scenario.name}" no longer fits; '
                f"to drop it, write: remove scenario {scenario.title.words}"
            )
            place = stack.game.header.title.span
            outdated[scenario.name] = Problem(place, message, problem.span, problem.message)
        else:
            errors.append(problem)
    return errors[: limits.PROBLEMS] or [*review.warnings(game), *outdated.values()]


def _holds(outer: Span, inner: Span) -> bool:
    return outer.source == inner.source and outer.start <= inner.start < outer.end


def _placed(file: RulesFile, problems: Iterable[Problem]) -> Iterator[Finding]:
    """A fault in another file is shown at its cause in this one, or where this one takes it in."""
    name = file.source.name
    for problem in problems:
        finding = _finding(problem)
        if problem.file == name:
            yield finding
            continue
        there = problem.span, "this is where it shows"
        message = f"{os.path.basename(problem.file)}:{problem.line}: {finding.message}"
        if problem.related and problem.related.source.name == name:
            yield Finding(_heading(problem.related), message, finding.is_warning, there)
            continue
        if not finding.is_warning and (place := _way_to(file, problem.file)):
            yield Finding(place, message, related=there)
        yield finding


def _way_to(file: RulesFile, name: str) -> Span | None:
    """The word by which a file takes in another, at any remove. Its own claims do no harm."""
    if claimed_by(name) == file.source.name or is_a_sheet(file.source.name):
        return None
    for word, linked in links_of(file):
        reached = [linked]
        for each in reached:
            reached += [other for _, other in links_of(each) if other not in reached]
        if any(each.source.name in (name, claimed_by(name)) for each in reached):
            return word.span
    return _first_line(file)


def _first_line(file: RulesFile) -> Span:
    return _heading(file.declarations[0].span if file.declarations else Span(file.source, 0, 0))


def _heading(span: Span) -> Span:
    """The first line of a span, so that a whole block is not underlined."""
    end = span.source.text.find("\n", span.start, span.end)
    return span if end < 0 else span._replace(end=end)


def _finding(problem: Problem) -> Finding:
    return Finding(
        _heading(problem.span),
        problem.message.removeprefix(WARNING),
        problem.message.startswith(WARNING),
        (problem.related, problem.relation) if problem.related else None,
        _fix(problem),
    )


def _fix(problem: Problem) -> tuple[Span, str] | None:
    """A span may hold more than the wrong word: a whole line, or a text with braces."""
    if problem.fix is None:
        return None
    span, old, new = problem.span, *problem.fix
    if not is_a_sheet(problem.file):
        old, new = escaped(old), escaped(new)
    word, written = rf"(?<!\w){re.escape(old)}(?!\w)", text_of(span)
    in_braces = rf"{word}(?=[^{{}}]*\}})"
    if found := re.search(in_braces, written) or re.search(word, written):
        return Span(span.source, span.start + found.start(), span.start + found.end()), new
    return None


def carried_over(findings: Iterable[Finding], new: Source) -> Iterator[Finding]:
    """The warnings of a file's earlier text, in their new places, until fresh ones are known."""
    for finding in findings:
        old, start, end = finding.span
        if finding.is_warning and old.name == new.name:
            growth = len(new.text) - len(old.text)
            if new.text[: end + 1] == old.text[: end + 1]:
                yield Finding(Span(new, start, end), finding.message, is_warning=True)
            elif new.text.endswith(old.text[max(start - 1, 0) :]):
                span = Span(new, start + growth, end + growth)
                yield Finding(span, finding.message, is_warning=True)
