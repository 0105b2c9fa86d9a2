"""Property-test a game's rules."""
