"""Progress of long loops, as log records that the command line draws as a bar."""

import logging
from collections.abc import Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")
log = logging.getLogger(__name__)


def track(steps: Iterable[T], label: str, total: int) -> Iterator[T]:
    log.info("%s: 0 of %d", label, total, extra={"progress": (label, 0, total)})
    for done, step in enumerate(steps, 1):
        yield step
        log.info("%s: %d of %d", label, done, total, extra={"progress": (label, done, total)})
