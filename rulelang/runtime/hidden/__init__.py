"""What each seat knows and remembers, and fresh deals of what it does not."""
