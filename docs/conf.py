"""Sphinx settings. Build the manual with `sphinx-build -W docs docs/_build`."""

from importlib.metadata import version as installed

from sphinx.highlighting import lexers

from rulelang.highlighting import RulesLexer

project = "rulelang"
release = installed("rulelang")
extensions = ["myst_parser", "sphinx.ext.autodoc"]
exclude_patterns = ["_build"]
myst_heading_anchors = 3
default_role = "code"
autodoc_typehints = "none"
autodoc_member_order = "bysource"
html_theme = "furo"
html_title = f"rulelang {release}"
html_show_copyright = False

lexers["rules"] = RulesLexer()
