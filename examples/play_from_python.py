"""Play Monopoly Deal from Python, as a web server or a chat bot would, and tell p1's side of it.

python examples/play_from_python.py
"""

import random

import rulelang


def choose(state: rulelang.State, generator: random.Random) -> rulelang.Action:
    """Lay a property if there is one to lay, and otherwise do anything."""
    lays = [action for action in state.actions if action.name == "lay"]
    return generator.choice(lays or state.actions)


def main() -> None:
    generator = random.Random(1)
    state = rulelang.load("monopoly_deal").start(players=3, seed=1)
    while True:
        if state.player == 0 or state.is_over:
            for event in state.events(0):
                print(event)
        if state.is_over:
            break
        state = state.apply(choose(state, generator))
    print("Winners:", ", ".join(f"p{seat + 1}" for seat in state.winners))


if __name__ == "__main__":
    main()
