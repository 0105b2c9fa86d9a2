"""Write the TextMate grammar from the Pygments lexer, so that the two colour alike.

python grammar/vscode/textmate.py
"""

import json
import re
from pathlib import Path

from pygments.lexer import words
from pygments.token import Comment, Keyword, Name, Number, Operator, String

from rulelang.highlighting import RulesLexer

FILE = Path(__file__).with_name("rulelang.tmLanguage.json")
SCOPES = {
    Comment.Single: "comment.line.number-sign",
    Keyword: "keyword.control",
    Keyword.Constant: "constant.language",
    Keyword.Declaration: "storage.type",
    Name.Builtin: "variable.language",
    Name.Class: "entity.name.type",
    Name.Function: "entity.name.function",
    Number.Integer: "constant.numeric",
    Operator: "keyword.operator",
    Operator.Word: "keyword.operator.wordlike",
    String: "string.quoted.double",
    String.Doc: "string.quoted.docstring",
}
INSIDE_A_TEXT = [
    {"match": r"\\.|\{\{|\}\}", "name": "constant.character.escape.rulelang"},
    {"match": r"\{[^{}]+\}", "name": "constant.character.format.placeholder.rulelang"},
]


def grammar():
    """A rule of the state `root` opens a region, and what would pop the state `line` ends it."""
    ends = [regex for regex, _, *move in RulesLexer.tokens["line"] if move]
    region = {"end": "|".join(ends), "patterns": [{"include": "#line"}]}
    return {
        "name": "rulelang",
        "scopeName": "source.rulelang",
        "fileTypes": ["rules"],
        "patterns": [
            pattern("begin", regex, action) | region if move else pattern("match", regex, action)
            for regex, action, *move in RulesLexer.tokens["root"]
        ],
        "repository": {
            "line": {
                "patterns": [
                    pattern("match", regex, action)
                    for regex, action, *move in RulesLexer.tokens["line"]
                    if not move
                ]
            },
            "text": {"patterns": INSIDE_A_TEXT},
        },
    }


def pattern(key, regex, action):
    if isinstance(regex, words):
        regex = f"(?:{'|'.join(regex.words)}){regex.suffix}"
    kinds = kinds_of_groups(regex, action) if callable(action) else {0: action}
    captures = {str(group): capture(kind) for group, kind in kinds.items() if kind in SCOPES}
    return {key: regex} | ({"captures": captures} if captures else {})


def capture(kind):
    inside = {"patterns": [{"include": "#text"}]} if kind in String else {}
    return {"name": f"{SCOPES[kind]}.rulelang"} | inside


def kinds_of_groups(regex, action):
    """What `bygroups` was given, found by running it on a match in which group n starts at n."""
    count = re.compile(regex).groups
    match = re.match("." + "(.)" * count, " " * (count + 1))
    return {group: kind for group, kind, _ in action(None, match)}


if __name__ == "__main__":
    FILE.write_text(json.dumps(grammar(), indent=2) + "\n", encoding="utf-8")
