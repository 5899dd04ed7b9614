"""The libraries that only the extra `studies` installs."""

from importlib.util import find_spec

from fdp.errors import InputError

STUDIES = ("imblearn", "xgboost", "scikit_posthocs", "statsmodels", "CHAID", "c50py")


def require(what: str, *modules: str) -> None:
    if not all(find_spec(module) for module in modules):
        raise InputError(
            f"{what} needs the extra `studies`. In fdp's folder, run `uv sync --extra studies` "
            "or `pip install '.[studies]'`."
        )
