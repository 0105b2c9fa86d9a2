"""A Pygments lexer for rules files. Installing rulelang registers it as `rules`.

The TextMate grammar is made from its rules, by `grammar/vscode/textmate.py`.
"""

from __future__ import annotations

from pygments.lexer import RegexLexer, bygroups, words
from pygments.token import Comment, Keyword, Name, Number, Operator, Punctuation, String, Whitespace

#: Words that begin a declaration whose name comes next.
NAMED = (
    *"option table grid card group groups deck zone var define measure procedure".split(),
    *"phase step decision threat action reaction payment trigger ending invariant possible".split(),
    "display",
)
#: Words that are keywords at the start of a statement, and may be names elsewhere.
OPENING = (
    *"game variant library use set players scores longest each setup round turn scenario".split(),
    *"replace extend remove require spend let while repeat unless everyone move draw".split(),
    *"shuffle reveal pay cancel take eliminate end stop return say from worth exempt".split(),
    *"optional when deliver winners start chance then hooks swap play restore".split(),
    *"prompt label".split(),
)
#: Words that are keywords in the middle of a line.
JOINING = (
    *"extends to from of by with has seen refilled times acts chooses choose may secretly".split(),
    *"reacts pays collects until unless forced outright before after each new can cannot x".split(),
    *"if else for where present decisions as passes react returns except keeping sees".split(),
)
#: Words that are keywords only together, at the start of a statement and in the middle of a line.
OPENING_PHRASES = ("end turn", "end loop", "take turns", "longest game", "play again")
JOINING_PHRASES = (
    *("looks at top", "top seen by", "to top of", "to bottom of"),
    *("for this round", "whether to", "does not see"),
)
#: The statements that may follow a colon on its line, and those that may follow a comma in `given`.
_AFTER_A_COMMA = "move|draw|shuffle|eliminate|reveal|swap|restore|let"
_AFTER_A_COLON = f"{_AFTER_A_COMMA}|return|stop|say|pay|end|play|previous|cancel|take"
_TEXT = r'["\u201c\u201d\u201e](?:[^"\u201c\u201d\u201e\\\n]|\\.)*["\u201c\u201d\u201e]'
_WORD = r"[^\W\d]\w*"
_NOT_USED_AS_A_NAME = r"\b(?![.(\[]|[ ]*[-+]?=)"
#: A joining word has more to come, so a name is what stands before an operator or a bracket.
_JOINS = rf"{_NOT_USED_AS_A_NAME}(?![ ]*[<>)\]])"


class RulesLexer(RegexLexer):
    """Colours by where a word stands, as the parser does, but accepts any text."""

    name = "rulelang"
    aliases = ("rules", "rulelang")
    filenames = ("*.rules",)

    tokens = {  # noqa: RUF012
        "root": [
            (r"\s+", Whitespace),
            (r"#.*", Comment.Single),
            (rf"{_TEXT}(?=[ ]*$)", String.Doc),
            (r"(replace|extend|remove|given)([ ]+)(?![-+]?=)", bygroups(Keyword, Whitespace)),
            (
                rf"({'|'.join(NAMED)})([ ]+)(?!(?:in|is|not|if)\b)({_WORD})",
                bygroups(Keyword.Declaration, Whitespace, Name.Function),
                "line",
            ),
            (words(OPENING_PHRASES, suffix=r"\b"), Keyword, "line"),
            (r"previous(?=[ ]*(?:#|$))", Keyword),
            (rf"(?!(?:setup|round|turn|else)\b){_WORD}(?=:)", Name, "line"),
            (words(OPENING, suffix=_NOT_USED_AS_A_NAME), Keyword, "line"),
            (r"(?=.)", Whitespace, "line"),
        ],
        "line": [
            (r"\n", Whitespace, "#pop"),
            (r"[^\S\n]+", Whitespace),
            (r"#.*", Comment.Single),
            (_TEXT, String),
            (rf":(?= +(?:{_AFTER_A_COLON})\b)", Punctuation, "#pop"),
            (rf",(?= +(?:{_AFTER_A_COMMA}) +(?!in\b)[\w\"])", Punctuation, "#pop"),
            (r"\.\.", Operator),
            (rf"(\.)({_WORD})", bygroups(Punctuation, Name)),
            (words(("and", "or", "not", "in", "is"), suffix=r"\b"), Operator.Word),
            (words(("true", "false", "none"), suffix=r"\b"), Keyword.Constant),
            (r"me\b", Name.Builtin),
            (words(JOINING_PHRASES, suffix=r"\b"), Keyword),
            (rf"amount(?=[ ]+{_WORD}[ ]+in\b)", Keyword),
            (r"(?<=\w )first(?=:)", Keyword),
            (rf"(as|for)([ ]+)({_WORD})", bygroups(Keyword, Whitespace, Name)),
            (words(JOINING, suffix=_JOINS), Keyword),
            (r"[A-Z]\w*", Name.Class),
            (_WORD, Name),
            (r"\d+", Number.Integer),
            (r"[-+*/%<>=!&]", Operator),
            (r".", Punctuation),
        ],
    }
