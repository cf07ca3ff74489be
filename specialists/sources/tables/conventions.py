"""The constants that a query may calculate with."""

from decimal import Decimal

from specialists.sources.tables import functions
from specialists.sources.tables.syntax import Node, arguments_of, number_in

# Changes of unit: percent, thousands, bytes and time.
_FACTORS = {10**power for power in range(13)} | {1024, 1024**2, 1024**3, 7, 12, 24, 52, 60, 365, 3600, 86400}
_DIVISORS = _FACTORS | {2, 30, Decimal("365.25")}


def is_convention(operator: str, constant: Node, other: Node) -> bool:
    """Whether a constant belongs to a usual formula: a change of unit, a growth rate, a square or a root."""
    number = number_in(constant)
    if operator in functions.POWERS:
        root = (
            [number_in(part) for part in arguments_of(constant)]
            if constant.get("function_name") == "/"
            else []
        )
        is_root = bool(root) and root[0] == 1 and root[1] in range(2, 101)
        return is_root or number in {2, Decimal("0.5")}
    if operator in {"+", "-"}:
        return number in {1, 100} and _is_ratio(other)
    return number in (_FACTORS if operator == "*" else _DIVISORS)


def _is_ratio(node: Node) -> bool:
    """Whether it could be a rate or a share: a column as it stands, or something divided."""
    name = node.get("function_name", "").lower()
    if name in {"*", "round", "avg"}:
        return any(map(_is_ratio, arguments_of(node)))
    return node["class"] == "COLUMN_REF" or name in {"/", "exp", *functions.POWERS}
