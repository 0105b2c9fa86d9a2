"""How time and memory grow at ten times the deck, the game's length and the size of the rules.

python -m tests.benchmarks.scaling
"""

import statistics
import time
import tracemalloc

import rulelang
from rulelang.syntax.parser import parse
from tests.benchmarks.footprint import bytes_per_state


def ratio(measure, small, large, rounds=5):
    return statistics.median(measure(large) / measure(small) for _ in range(rounds))


def cpu_seconds(work):
    start = time.process_time()
    work()
    return time.process_time() - start


def peak_bytes(work):
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def compiled(text):
    parse.cache_clear()
    return rulelang.loads(text).start(2, seed=0)


def with_decks(count):
    return f'variant "Decks" extends monopoly_deal\nextend deck main times {count}\n'


def seconds_a_decision(game):
    finals = []
    play = (game.start(4, seed=seed).playout(seed) for seed in range(60))
    return cpu_seconds(lambda: finals.extend(play)) / sum(len(final.history) for final in finals)


def with_parts(count):
    """A game with this many each of zones, variables, defines, procedures, actions and steps."""
    parts = "".join(
        f"zone z{i}: seen by all\nvar v{i} = 0\ndefine d{i}(k: int) = v{i} + k * count(z{i})\n"
        f"procedure r{i}:\n    me chooses k in 1..2\n    v{i} = d{i}(k) % 9\n"
        f"action a{i}(card in z{i} + stock):\n    require v{i} < 5\n    move card to z{i}\n"
        for i in range(count)
    )
    steps = "".join(f"    if v{i} == turns: r{i}()\n" for i in range(count))
    return (
        'game "Parts"\nplayers 2\nzone stock: seen by all\ndeck main in stock:\n    5 x Card "C"\n'
        f"{parts}action wait\nturn:\n{steps}    me acts\nending time:\n    when turns == 9\n"
    )


def long_game(turns):
    return rulelang.load("monopoly", options={"turn_limit": turns, "starting_cash": 10**9})


def late_step_over_early_step(state):
    """A step at the end of a long game, against the same step with a short past."""
    final = state.playout(0)
    steps = final.history
    late = state
    for action in steps[:-3000]:
        late = late.apply(action)
    early = late._with(late._slots, state._history, None)

    def replaying(start):
        def work(current=start):
            for action in steps[-3000:]:
                current = current.apply(action)

        return cpu_seconds(work)

    return ratio(replaying, early, late, rounds=15), len(steps)


def main():
    print("at ten times the...")
    one, ten = with_decks(1), with_decks(10)
    games = rulelang.loads(one), rulelang.loads(ten)
    rows = {
        "deck: load time": ratio(lambda text: cpu_seconds(lambda: compiled(text)), one, ten),
        "deck: time a decision": ratio(seconds_a_decision, *games),
        "deck: memory a state": ratio(lambda game: bytes_per_state(game, 4, 5), *games, rounds=1),
    }
    short, long = (long_game(turns).start(4, seed=0) for turns in (100, 1000))
    rows["length: time"] = ratio(lambda state: cpu_seconds(lambda: state.playout(0)), short, long)
    rows["length: memory"] = ratio(
        lambda state: peak_bytes(lambda: state.playout(0)), short, long, 1
    )
    rows["length: decisions"] = len(long.playout(0).history) / len(short.playout(0).history)
    small, large = with_parts(40), with_parts(400)
    rows["rules: load time"] = ratio(lambda t: cpu_seconds(lambda: compiled(t)), small, large)
    rows["rules: load memory"] = ratio(lambda t: peak_bytes(lambda: compiled(t)), small, large, 1)
    for label, value in rows.items():
        print(f"  {label:<26}{value:>6.1f}x")
    value, steps = late_step_over_early_step(long)
    print(f"a step after {steps:,} others, against the same step at the start: {value:.2f}x")


if __name__ == "__main__":
    main()
