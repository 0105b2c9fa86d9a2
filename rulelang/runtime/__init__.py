"""States, actions, views, chance and saved games. Imports nothing from the compiler."""
