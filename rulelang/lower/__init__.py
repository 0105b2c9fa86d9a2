"""A `Model`, a table size and option values to a program in the IR."""
