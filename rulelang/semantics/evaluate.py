"""Work out, at compile time, an expression that does not depend on the state."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any

from rulelang import limits
from rulelang.runtime import values
from rulelang.semantics.ir import LOOPS, Expr, Local

#: The ops that are plain calls of the function of that name in `runtime/values.py`.
HELPERS = """gather merge need bounded short span item with_item without distinct last_items first
last largest smallest arranged clockwise others left_of seat""".split()

STRICT: dict[str, Callable[..., Any]] = {
    **{name: getattr(values, name) for name in HELPERS},
    **{name: getattr(operator, name) for name in "add sub mul mod eq ne lt le abs concat".split()},
    "div": operator.floordiv,
    "not": operator.not_,
    "list": lambda *items: items,
    "len": len,
    "total": sum,
    "contains": lambda item, items: item in items,
    "lookup": operator.getitem,
    "union": operator.or_,
    "inter": operator.and_,
    "minus": lambda cards, unwanted: cards & ~unwanted,
    "size": lambda cards: (cards + 0).bit_count(),
    "has": lambda card, cards: bool(cards >> card & 1),
    "single": lambda card: 1 << card,
    "members": values.cards_in,
    "nonempty": bool,
}

#: What a rule's own mistakes raise.
FAULTS = (values.Fault, TypeError, ZeroDivisionError)


class Evaluator:
    """Has one allowance of work for all that it evaluates."""

    def __init__(self, fuel: int = limits.LOAD_FUEL) -> None:
        self.fuel = fuel

    def spend(self, work: int) -> None:
        self.fuel -= work
        if self.fuel < 0:
            raise values.Fault("working this out takes too long")

    def value(self, expr: Expr, env: dict[Local, Any]) -> Any:
        self.spend(1)
        op, args = expr.op, expr.args
        if op == "const":
            return expr.value
        if op == "local":
            return env[expr.value]
        if op in STRICT:
            given = [self.value(arg, env) for arg in args]
            if op == "span":
                self.spend(min(max(0, given[1] - given[0]), limits.LIST_ITEMS))
            elif op != "lookup":
                self.spend(sum(len(items) // 8 for items in given if type(items) is tuple))
            return STRICT[op](*given)
        if op in LOOPS:
            return self._loop(expr, env)
        match op:
            case "and":
                return self.value(args[0], env) and self.value(args[1], env)
            case "or":
                return self.value(args[0], env) or self.value(args[1], env)
            case "if":
                return self.value(args[1] if self.value(args[0], env) else args[2], env)
            case "let":
                env[expr.value] = self.value(args[0], env)
                return self.value(args[1], env)
            case "mark":
                return self.value(args[0], env)
            case "call":
                given = [self.value(arg, env) for arg in args]
                inner = dict(zip(expr.value.parameters, given, strict=True))
                return self.value(expr.value.body, inner)
        raise values.Fault("this must be known before play, so it cannot depend on the game")

    def _loop(self, expr: Expr, env: dict[Local, Any]) -> Any:
        source, test, body = expr.args
        items = self.value(source, env)
        passed, found = [], []
        for item in values.cards_in(items) if expr.op == "keep" else items:
            env[expr.value] = item
            if self.value(test, env):
                if expr.op == "any":
                    return True
                passed.append(item)
                found.append(self.value(body, env))
                if expr.op == "find":
                    return found[0]
        match expr.op:
            case "flat":
                values.short(range(sum(map(len, found))))
                return tuple(item for part in found for item in part)
            case "merged":
                return values.merge(found)
            case "keep":
                return values.gather(passed)
            case "highest" | "lowest":
                best = (max if expr.op == "highest" else min)(found, default=None)
                return tuple(item for item, key in zip(passed, found, strict=True) if key == best)
            case "sum":
                return sum(found)
            case "any":
                return False
            case "find":
                values.nothing_there()
        return tuple(found)
