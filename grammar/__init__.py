"""The grammar of rules files."""
