"""Share a run's games among workers, and keep every finished game whatever befalls them."""

from __future__ import annotations

import contextlib
import functools
import os
from collections import deque
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait

from rulelang.errors import RulelangError, UsageError, printable
from rulelang.interrupts import uninterrupted
from rulelang.lab import cluster, parcels
from rulelang.lab.match import Match, Plan
from rulelang.lab.tally import BATCH, Failure, Outcome, Tally, is_hopeless

#: Seconds of play in one batch: long beside the cost of sending it, short beside a person's wait.
_BATCH_SECONDS = 0.25
#: Times that one game may lose its worker, with no other game in play, before it is given up.
_ATTEMPTS = 2
#: Games given up in a row, after which the fault is taken to lie with the workers.
_HOPELESS = 2

Progress = Callable[[int], object]


class ExecutorLost(Exception):
    """The caller's executor takes no more work."""


class _AllFailed(Exception):
    """The first games have all failed, so the rest are not worth waiting for."""


class Runner:
    """Plays games 0 to `games` - 1 into `tally`, which is consistent whenever `run` stops."""

    def __init__(self, plan: Plan, games: int, progress: Progress | None) -> None:
        self.tally = Tally(len(plan.arms))
        self._plan = plan
        self._games = games
        self._progress = progress
        self._next = 0
        self._batch = 1
        self._given_up_in_a_row = 0
        self._lost: deque[tuple[range, int]] = deque()

    def run(self, workers: int | None, executor: Executor | None) -> None:
        try:
            self._play(workers, executor)
        except _AllFailed:
            # Which later games were played depends on the workers, so none of them counts.
            failures, self.tally = self.tally.failures, Tally(len(self._plan.arms))
            for failure in failures:
                self.tally.fail(failure)

    def _play(self, workers: int | None, executor: Executor | None) -> None:
        if executor is not None:
            self._share(executor, workers or 2 * (os.cpu_count() or 1))
        elif workers is None or workers == 1:
            self._play_here()
        else:
            self._in_processes(min(workers, self._games))

    def _play_here(self) -> None:
        match = Match(self._plan.with_bots_found())
        uncounted: list[Outcome] = []
        try:
            for index in range(self._games):
                uncounted.append(match.play(index))
                if len(uncounted) == BATCH or isinstance(uncounted[-1], Failure):
                    with uninterrupted():
                        self.tally.count(uncounted)
                        uncounted.clear()
                    if is_hopeless(self.tally.failures):
                        raise _AllFailed
                if self._progress is not None:
                    self._progress(index + 1)
        finally:
            with uninterrupted():
                self.tally.count(uncounted)

    def _in_processes(self, workers: int) -> None:
        from rulelang.processes import pool

        while self.tally.done < self._games:
            # One dead process breaks a whole pool, so go on in a new one.
            with pool(workers) as executor:
                try:
                    self._share(executor, workers)
                except ExecutorLost:
                    if self._given_up_in_a_row >= _HOPELESS:
                        raise ExecutorLost(
                            "they die in every game; in a script, put the run under "
                            '`if __name__ == "__main__":`'
                        ) from None

    def _share(self, executor: Executor, workers: int) -> None:
        # Each batch in play, with the number of times that it has been tried alone.
        running: dict[Future[tuple[Tally, float]], tuple[range, int]] = {}
        watch = cluster.Watch(executor)
        try:
            while self.tally.done < self._games:
                self._submit(executor, workers, running)
                done = wait(running, timeout=0.5, return_when=FIRST_COMPLETED).done
                if loss := watch.loss(done):
                    for future in done:
                        if not future.cancelled() and future.exception() is None:
                            self._collect(future, *running[future])
                    running.clear()
                    raise ExecutorLost(loss)
                for future in done:
                    self._collect(future, *running.pop(future))
        except ExecutorLost:
            for future in wait(running, timeout=5).done:
                self._collect(future, *running.pop(future))
            self._lost.extend(running.values())
            if self.tally.done < self._games:
                raise
        except KeyboardInterrupt:
            for future in running:
                if future.done() and not future.cancelled() and future.exception() is None:
                    self._count(future.result()[0])
            raise
        finally:
            for future in running:
                future.cancel()

    def _submit(
        self,
        executor: Executor,
        workers: int,
        running: dict[Future[tuple[Tally, float]], tuple[range, int]],
    ) -> None:
        """Keep the workers busy, but try lost games alone: then a second death shows the cause."""
        parcel = self._parcel
        if self._given_up_in_a_row >= _HOPELESS:
            raise ExecutorLost("they fail in every game")
        while len(running) < 2 * workers and not any(tries for _, tries in running.values()):
            if self._lost:
                if running:
                    return
                indices, tries = self._lost[0]
                tries += 1
            elif self._next < self._games:
                # Smaller towards the end, so that the workers finish together.
                size = max(1, min(self._batch, (self._games - self._next) // (2 * workers)))
                indices, tries = range(self._next, self._next + size), 0
            else:
                return
            try:
                running[executor.submit(parcels.play_batch, parcel, indices)] = indices, tries
            except Exception as error:
                raise ExecutorLost(printable(str(error))) from None
            if tries:
                self._lost.popleft()
            else:
                self._next = indices.stop

    def _collect(self, future: Future[tuple[Tally, float]], indices: range, tries: int) -> None:
        try:
            tally, seconds = future.result()
        except UsageError:
            raise
        except Exception as error:
            self._retry(indices, tries, error)
            return
        self._given_up_in_a_row = 0
        fitting = int(len(indices) * _BATCH_SECONDS / max(seconds, 1e-6))
        self._batch = max(1, min(fitting, 4 * max(self._batch, len(indices))))
        self._count(tally)

    def _retry(self, indices: range, tries: int, error: Exception) -> None:
        if tries and len(indices) > 1:
            half = len(indices) // 2
            self._lost.extendleft([(indices[half:], 0), (indices[:half], 0)])
        elif tries < _ATTEMPTS:
            self._lost.append((indices, tries))
        else:
            self._given_up_in_a_row += 1
            reason = printable(f"{type(error).__name__}: {error}")
            tally = Tally(len(self._plan.arms))
            tally.fail(self._given_up(indices[0], reason))
            self._count(tally)

    def _given_up(self, index: int, reason: str) -> Failure:
        message = f"every worker that played this game was lost ({reason})"
        plan, record = self._plan, None
        with contextlib.suppress(RulelangError):
            record = plan.arms[0].start(len(plan.bots), seed=plan.seed_of(index)).to_json()
        return Failure(index, plan.seed_of(index), message, record)

    def _count(self, tally: Tally) -> None:
        with uninterrupted():
            self.tally.merge(tally)
        if tally.failed and is_hopeless(self.tally.failures):
            raise _AllFailed
        if self._progress is not None:
            self._progress(self.tally.done)

    @functools.cached_property
    def _parcel(self) -> bytes:
        return parcels.packed(self._plan)
