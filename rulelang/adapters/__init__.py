"""Any rules file as a PettingZoo environment or an OpenSpiel game.

Import `rulelang.adapters.pettingzoo` or `rulelang.adapters.openspiel`; each needs its extra.
"""
