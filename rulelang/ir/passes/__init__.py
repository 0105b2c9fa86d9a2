"""Rewritings of the IR, one to a file."""
