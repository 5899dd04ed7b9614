"""A flow's log and its last events must reach the server before the command ends."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager

import httpx
from prefect import get_client
from prefect.events.worker import EventsWorker
from prefect.logging.handlers import APILogHandler, APILogWorker

from fdp.errors import FdpError

_HANDLER = APILogHandler()


def log_to_ui() -> None:
    logger = logging.getLogger("fdp")
    logger.setLevel(logging.INFO)
    logger.addHandler(_HANDLER)


def wait_for_server() -> None:
    try:
        with get_client(sync_client=True, httpx_settings={"timeout": 300}) as client:
            client.hello().raise_for_status()
    except httpx.HTTPError as error:
        raise FdpError(
            f"The Prefect server at {os.environ['PREFECT_API_URL']} cannot be used ({type(error).__name__}). "
            f"If it is fdp's own, see {os.environ['PREFECT_HOME']}/server.log."
        ) from None


@contextmanager
def recorded() -> Iterator[None]:
    wait_for_server()
    try:
        yield
    finally:
        APILogWorker.drain_all(timeout=10)
        EventsWorker.drain_all(timeout=10)
