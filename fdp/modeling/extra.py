"""Libraries that are imported only when used, some of which only the extra `studies` installs."""

import threading
from importlib.util import find_spec
from pkgutil import resolve_name
from typing import Any

from fdp.errors import InputError

STUDIES = ("imblearn", "xgboost", "scikit_posthocs", "statsmodels", "CHAID", "c50py")
_importing = threading.Lock()


def load(path: str) -> Any:
    """`module:name`. One at a time: two threads that import one package's parts can find them half made."""
    with _importing:
        return resolve_name(path)


def require(what: str, *modules: str) -> None:
    if not all(find_spec(module) for module in modules):
        raise InputError(
            f"{what} needs the extra `studies`. In fdp's folder, run `uv sync --extra studies` "
            "or `pip install '.[studies]'`."
        )
