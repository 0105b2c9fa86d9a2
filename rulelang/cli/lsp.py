"""`rulelang lsp`: the language server."""

from __future__ import annotations

import importlib.util

import click

from rulelang.errors import UsageError, install_hint


@click.command("lsp")
@click.option("--stdio", is_flag=True, help="Changes nothing; some editors add it.")
def command(stdio: bool) -> None:
    """Serve an editor with errors, completion and more.

    The editor starts this, and speaks the Language Server Protocol on its input and output.
    """
    if not importlib.util.find_spec("pygls"):
        raise UsageError(f"the language server needs {install_hint('editor')}")
    from rulelang.editor.server import serve

    serve()
