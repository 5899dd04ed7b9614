"""The amounts of statements as the formulas read them."""

from collections.abc import Callable

import numpy as np

from fdp.catalog.items import IDENTITIES, ITEMS, NETTED, ZERO_IF_ABSENT
from fdp.catalog.ratio import Values, either, or_zero

Stated = Callable[[str], Values]


def derived(item: str, stated: Stated, used: tuple[tuple[str, ...], ...] = ()) -> Values:
    """The stated amount or, where it is missing, what an identity gives."""
    values = stated(item)
    if item in ZERO_IF_ABSENT:
        return or_zero(values)
    if item in NETTED:
        values = np.where(values < 0, np.nan, values)
    if item == "market_value":  # exports write 0 for a firm that has no listing
        values = np.where(values == 0, np.nan, values)
    for identity in IDENTITIES:
        if item in identity and identity not in used and len(used) < 2 and np.isnan(values).any():
            total, *parts = identity
            others = sum(derived(part, stated, (*used, identity)) for part in parts if part != item)
            rest = np.asarray(others if item == total else derived(total, stated, (*used, identity)) - others)
            values = either(values, rest if ITEMS[item].signed else np.where(rest < 0, np.nan, rest))
    return values
