"""Keep the editor's errors and warnings up to date.

After an edit come the fresh errors, at once. When typing pauses, the whole game is checked in
another thread, and that answer takes their place.
"""

from __future__ import annotations

import asyncio
import contextlib
import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor

import attrs
from lsprotocol import types as lsp

from rulelang.editor.diagnostics import Finding, Report, all_findings, carried_over, fresh_errors
from rulelang.editor.protocol import Translator
from rulelang.syntax.text import normalise

#: Seconds in which edits that are already on their way can come in.
_BREATH = 0.005
#: Seconds without an edit before the whole game is checked.
PAUSE = 0.3


class Publisher:
    """`current` gives the project as it now is, and `send` takes a file's name and diagnostics.

    `tell` is given any fault of our own, which must not leave the other files unchecked.
    """

    def __init__(
        self,
        current: Callable[[], Translator],
        send: Callable[[str, list[lsp.Diagnostic]], None],
        tell: Callable[[Exception], None],
    ) -> None:
        self._tell = tell
        self._current = current
        self._send = send
        self._reports: dict[str, Report] = {}
        #: The open files that await their fresh errors, and those that await the whole check.
        self._stale: dict[str, None] = {}
        self._unfinished: dict[str, None] = {}
        #: The files that are not open, and in which something is shown.
        self._elsewhere: set[str] = set()
        self._task: asyncio.Task[None] | None = None
        self._thread = ThreadPoolExecutor(max_workers=1)

    def changed(self, name: str) -> None:
        """A file was opened, edited or closed, or has changed on the disk."""
        opened = self._current().project.unsaved
        if name not in opened and name in self._reports:
            del self._reports[name]
            self._elsewhere.add(name)
        touched = [other for other in opened if self._rests_on(other, name)]
        waiting = [other for other in (name, *touched, *self._stale) if other in opened]
        self._stale = dict.fromkeys(waiting)
        self._unfinished = {n: None for n in (*self._stale, *self._unfinished) if n in opened}
        self.stop()
        self._task = asyncio.create_task(self._catch_up())

    def stop(self) -> None:
        if self._task:
            self._task.cancel()

    def findings(self, name: str) -> list[Finding]:
        """Those in an open file, as it now is."""
        if name in self._stale:
            self._refresh(name)
        report = self._reports.get(name, Report())
        return [finding for finding in report.findings if finding.span.source.name == name]

    def _rests_on(self, name: str, other: str) -> bool:
        if name not in self._reports:
            return True
        if (files := self._reports[name].rests_on) is not None:
            return other in files
        # A library or a spreadsheet may now have been given a game.
        return os.path.basename(name).removesuffix(".rules") in self._current().project.text(other)

    async def _catch_up(self) -> None:
        self._show_elsewhere()
        for name in list(self._stale):
            await asyncio.sleep(_BREATH)
            if name in self._stale:
                with self._telling():
                    self._refresh(name)
        await asyncio.sleep(PAUSE)
        for name in list(self._unfinished):
            work = self._thread.submit(all_findings, self._current().project, name)
            with self._telling():
                self._keep(name, await asyncio.wrap_future(work))
            del self._unfinished[name]

    def _refresh(self, name: str) -> None:
        del self._stale[name]
        project = self._current().project
        report = fresh_errors(project, name)
        if name in self._reports and not report.findings:
            # So that warnings do not blink at each keystroke.
            old = self._reports[name].findings
            kept = carried_over(old, normalise(name, project.text(name)))
            report = attrs.evolve(report, findings=tuple(kept))
        self._keep(name, report)

    def _keep(self, name: str, report: Report) -> None:
        self._reports[name] = report
        self._send(name, list(map(self._current().diagnostic, self.findings(name))))
        self._show_elsewhere()

    def _show_elsewhere(self) -> None:
        """An open file speaks for itself. Any other shows what was found on the way through it."""
        translator = self._current()
        opened = translator.project.unsaved
        found: dict[str, dict[Finding, None]] = {n: {} for n in self._elsewhere if n not in opened}
        for report in self._reports.values():
            for finding in report.findings:
                if (name := finding.span.source.name) not in opened:
                    found.setdefault(name, {})[finding] = None
        for name, findings in found.items():
            self._send(name, list(map(translator.diagnostic, findings)))
        self._elsewhere = {name for name, findings in found.items() if findings}

    @contextlib.contextmanager
    def _telling(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            self._tell(error)
