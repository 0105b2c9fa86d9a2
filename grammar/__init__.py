"""The grammar of rules files, and the parser tables built from it."""
