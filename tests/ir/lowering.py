"""The IR of a loaded game."""

from rulelang import engine
from rulelang.ir.passes import passes_for
from rulelang.ir.verify import verify
from rulelang.lower.game import lower_game


def lowered(game, mode):
    """Lowered afresh, and not taken from the game's cache."""
    own = engine.compilation_of(game)
    return lower_game(own.claimed_model if mode.claims else own.model, own.values, mode)


def verified(program, mode):
    """The program after the mode's passes, verified before them and after each."""
    verify(program)
    for rewrite in passes_for(mode):
        program = rewrite(program)
        verify(program)
    return program
