"""The one Jinja environment. Everything put into an HTML template is escaped."""

from functools import cache

import jinja2

from fdp.reports import formats

_FILTERS = (
    "percent",
    "number",
    "amount",
    "day",
    "year",
    "counted",
    "clip",
    "sentence",
    "model_view",
    "reasons",
    "file_name",
)


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("fdp.templates", ""),
        autoescape=jinja2.select_autoescape(["html"]),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters.update({name: getattr(formats, name) for name in _FILTERS})
    environment.tests["known"] = formats.known
    environment.globals["STATUS_WORDS"] = formats.STATUS_WORDS
    return environment


def render(template: str, /, **context: object) -> str:
    return _environment().get_template(template).render(context)
