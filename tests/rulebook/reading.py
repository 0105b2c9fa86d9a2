"""Read a rulebook in a test."""

import re

from tests.cli.running import run

_STRAIGHT = str.maketrans("\u2019\u201c\u201d\u2039\u203a", '\'""<>')


def rulebook(*arguments):
    """The command's output, with its quotation marks as they are on a keyboard."""
    result = run("rulebook", *arguments)
    assert result.exit_code == 0, result.output
    return result.stdout.translate(_STRAIGHT)


def text_of(text, title):
    return re.split(rf"^### {title}\b.*\n\n", text, flags=re.MULTILINE)[1].split("\n#")[0]


def section(text, title):
    """The items of one section, indented as they are nested."""
    items = re.findall(r"^( *)- (.*)", text_of(text, title), flags=re.MULTILINE)
    return ["".join(item) for item in items]
