"""What the rows above a table say about all of it."""

import re
from collections.abc import Iterable

from fdp.sources.header import Header
from fdp.sources.headings import Scale, scales_in
from fdp.sources.report import Report, quoted
from fdp.sources.vocabulary import Vocabulary

_STATED = (
    "firm_id",
    "name",
    "sector",
    "region",
    "fiscal_year",
    "period_end",
    "published",
    "months",
    "currency",
    "unit",
)
_OF_THE_EXPORT = ("date", "published", "period", "state")  # more likely about the export than about the statements


def stated_above(header: Header, words: Vocabulary) -> dict[str, list[str]]:
    """From rows like `Currency: EUR`, a text for each column. Over years, each year may have its own."""
    stated = {}
    for row in header.above:
        texts = [text for text in row if text]
        if len(texts) == 1:
            texts = [text.strip() for text in re.split("[:=]", texts[0].lstrip("# "), maxsplit=1)]
        found = words.match(texts[0], "statements") if len(texts) > 1 else None
        if not found or found.field not in _STATED or words.knows(texts[1]):
            continue
        if header.labels is not None and len(texts) > 2:
            stated[found.field] = row
        elif len(texts) == 2 and texts[0].lower().strip(":") not in _OF_THE_EXPORT:
            stated[found.field] = [texts[1]] * len(row)
    return stated


def scale_in_titles(titles: Iterable[str], sheet: str, settled: bool, report: Report, outright: bool = False) -> Scale:
    """The one unit and currency that these texts state. Of several, none is taken."""
    found = {scale: title for title in titles for scale in scales_in(title, outright)}
    units = {scale.unit: title for scale, title in found.items() if scale.unit}
    currencies = {scale.currency for scale in found} - {None}
    if len(units) > 1 and not settled:
        texts = " and ".join(map(quoted, dict.fromkeys(units.values())))
        report.problem(f"more than one unit is stated, in {texts}. Give that of the amounts with --unit.", sheet)
    return Scale(next(iter(units)) if len(units) == 1 else None, currencies.pop() if len(currencies) == 1 else None)
