"""What an editor can know of a rules file. Only `server` and `protocol` need the extra `editor`."""
