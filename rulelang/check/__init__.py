"""Merged rules to a `Model`: every name resolved, and every expression typed."""
