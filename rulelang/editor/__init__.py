"""What an editor can know of a rules file.

Only `server`, `protocol` and `publishing` need the extra `editor`.
"""
