"""The IR to Python source, and that to a `Machine`."""
