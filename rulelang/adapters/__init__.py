"""Any rules file as a PettingZoo environment, a batch of games in arrays, or an OpenSpiel game.

Import `rulelang.adapters.pettingzoo`, `.batch` or `.openspiel`; each needs its extra.
"""
