"""The typed intermediate form of a game, for one table size and one set of option values."""
