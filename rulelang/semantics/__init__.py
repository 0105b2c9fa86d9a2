"""Variants, names and types: from syntax trees to a small typed IR."""
