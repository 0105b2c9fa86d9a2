from concurrent.futures import Executor, Future, ThreadPoolExecutor

import pytest

import rulelang
from rulelang.lab import WorkersLost, simulate
from rulelang.lab.match import Plan
from tests.lab.games import DICE, FAULTY, bundled, dies_once, first, game


class Unreliable(Executor):
    """Works in this process. It loses each batch that `loses` picks, and closes after `limit`."""

    def __init__(self, loses=lambda indices: False, limit=10**9):
        self.loses, self.limit = loses, limit

    def submit(self, function, parcel, indices):
        self.limit -= 1
        if self.limit < 0:
            raise RuntimeError("closed for the night")
        future = Future()
        if self.loses(indices):
            future.set_exception(OSError("the worker is gone"))
        else:
            future.set_result(function(parcel, indices))
        return future


def test_processes_and_threads_give_what_one_worker_gives():
    def run(**where):
        bots = ["greedy", "search:10"]
        return simulate(bundled("kuhn_poker"), games=41, seed=1, bots=bots, rotate=True, **where)

    with ThreadPoolExecutor(2) as threads:
        assert run().to_json() == run(workers=2).to_json() == run(executor=threads).to_json()


def test_failures_do_not_depend_on_the_workers():
    alone = simulate(game(FAULTY), games=100, seed=1)

    assert simulate(game(FAULTY), games=100, seed=1, executor=Unreliable()) == alone


def test_a_killed_process_costs_no_game(tmp_path, monkeypatch):
    monkeypatch.setenv("LAB_TEST_MARKER", str(tmp_path / "died"))

    results = simulate(game(DICE), games=200, seed=1, bots=dies_once, workers=2)

    assert (tmp_path / "died").exists()
    assert results.seats == simulate(game(DICE), games=200, seed=1, bots=first).seats
    assert (results.games, results.failed) == (200, 0)


def test_a_game_that_kills_every_worker_is_found_and_reported_alone():
    executor = Unreliable(loses=lambda indices: 57 in indices)

    results = simulate(game(DICE), games=300, seed=1, executor=executor)

    (failure,) = results.failures
    assert (results.games, failure.index) == (299, 57)
    assert "the worker is gone" in failure.message
    assert rulelang.from_json(failure.record) == game(DICE).start(seed=failure.seed)


def test_an_executor_that_closes_leaves_the_finished_games():
    with pytest.raises(WorkersLost, match="closed for the night") as caught:
        simulate(game(DICE), games=300, seed=1, executor=Unreliable(limit=2), workers=4)

    assert caught.value.results.to_json() == simulate(game(DICE), games=2, seed=1).to_json()


def test_workers_that_always_die_end_the_run_early():
    executor = Unreliable(loses=lambda indices: True, limit=100)

    with pytest.raises(WorkersLost, match="they fail in every game"):
        simulate(game(DICE), games=10**6, executor=executor)


def test_a_bot_that_cannot_be_sent_is_refused():
    with pytest.raises(rulelang.UsageError, match="top level of a module"):
        simulate(game(DICE), bots=lambda situation: "throw", executor=Unreliable())


def test_a_game_does_not_depend_on_those_played_before_it():
    plan = Plan((bundled("monopoly_deal"),), ("greedy",) * 2, ("greedy",) * 2, 1, rotate=False)
    apart = plan.play([1])
    apart.merge(plan.play([0]))

    assert plan.play([0, 1]).sums[0].totals == apart.sums[0].totals


def test_a_run_whose_first_games_all_fail_stops_alike_on_any_workers():
    def run(**where):
        return simulate(game(DICE, rounds=9), games=10**9, seed=1, max_decisions=5, **where)

    assert (run().games, run().failed) == (0, 10)
    assert run(executor=Unreliable()).to_json() == run(workers=2).to_json() == run().to_json()
