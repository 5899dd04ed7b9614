"""A study's `report.html` and `results.csv`."""

import base64
import io
from itertools import groupby
from pathlib import Path

import matplotlib
import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from scikit_posthocs import critical_difference_diagram

from fdp.reports.pages import render
from fdp.research.report import Bars, CriticalDifference, Curves, Grid, Report, Section, Swarm
from fdp.research.trial import PRODUCTION

_INK = "#17212f"
_COLOURS = ("#1f5aa6", "#d9822b", "#4d9c8b", "#b42318", "#8460b5", "#56b4e9", "#8c6d31")
_STYLE = {
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#9aa4b4",
    "legend.frameon": False,
    "text.parse_math": False,  # a dollar sign in a column's name is text
    "svg.hashsalt": "fdp",
}


def write_study(report: Report, folder: Path) -> None:
    sections = [_view(section) for section in report.sections if _says_something(section)]
    page = render("study.html", report=report, sections=sections, simulated=report.simulated)
    (folder / "report.html").write_text(page, encoding="utf-8")
    report.fits.round(6).to_csv(folder / "results.csv", index=False, lineterminator="\n")


def _says_something(section: Section) -> bool:
    return not isinstance(section, Grid) or not section.cells.empty or section.note.startswith("Not run")


def _view(section: Section) -> dict[str, object]:
    view: dict[str, object] = {"title": section.title, "note": section.note, "table": None, "image": None}
    if isinstance(section, Grid):
        return view | {"table": None if section.cells.empty else _table(section.cells)}
    with matplotlib.rc_context(_STYLE):  # type: ignore[arg-type]
        figure = _PLOTS[type(section)](section)  # type: ignore[operator]
        figure.savefig(svg := io.BytesIO(), format="svg", bbox_inches="tight", metadata={"Date": None, "Creator": None})
    return view | {"image": base64.b64encode(svg.getvalue()).decode()}


def _table(cells: pd.DataFrame) -> dict[str, object]:
    rows, columns = cells.index.to_frame().to_numpy().tolist(), cells.columns.to_frame().to_numpy().tolist()
    groups = [(name, len(list(run))) for name, run in groupby(column[0] for column in columns)]
    return {
        "names": cells.index.names,
        "groups": groups if cells.columns.nlevels > 1 else [],
        "columns": [column[-1] for column in columns],
        "rows": list(zip(rows, cells.itertuples(index=False, name=None), strict=True)),
        "numeric": any(isinstance(cell, tuple) for cell in cells.to_numpy().flat),
    }


def _curves(section: Curves) -> Figure:
    figure = Figure((5.2 * len(section.panels), 3.9))
    names = list(dict.fromkeys(name for frame in section.panels.values() for name in frame["curve"]))
    legend = {}
    panels = figure.subplots(1, len(section.panels), squeeze=False, sharey=True)[0]
    for axes, (title, frame) in zip(panels, section.panels.items(), strict=True):
        axes.plot((frame["x"].min(), frame["x"].max()), section.chance, color="#9aa4b4", lw=0.8, ls=":")
        by_year = pd.api.types.is_integer_dtype(frame["x"])
        for name, curve in frame.groupby("curve", sort=False):
            ours = name.startswith(PRODUCTION)
            (legend[name],) = axes.plot(
                curve["x"],
                curve["y"],
                color=_INK if ours else _COLOURS[names.index(name) % len(_COLOURS)],
                lw=2 if name == PRODUCTION else 1.2,
                ls="--" if ours and name != PRODUCTION else "-",
                marker="." if by_year else "",
            )
        if by_year:
            axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
        axes.set(title=title, xlabel=section.x_label)
    panels[0].set_ylabel(section.y_label)
    panels[-1].legend(legend.values(), legend, loc="center left", bbox_to_anchor=(1.02, 0.5))
    return figure


def _bars(section: Bars) -> Figure:
    figure = Figure((6, 0.4 + 0.24 * len(section.sizes)))
    axes, sizes = figure.subplots(), section.sizes[::-1]
    axes.bar_label(
        axes.barh(range(len(sizes)), sizes, tick_label=sizes.index, color=_COLOURS[0]), fmt="%.0f", padding=3
    )
    axes.margins(y=0.02)
    return figure


def _critical_difference(section: CriticalDifference) -> Figure:
    figure = Figure((7, 0.8 + 0.16 * len(section.ranks)))
    palette = dict.fromkeys(section.ranks.index, _COLOURS[0])
    critical_difference_diagram(section.ranks, section.p, ax=figure.subplots(), color_palette=palette)
    return figure


def _swarm(section: Swarm) -> Figure:
    shap, ranks = section.shap.iloc[:, ::-1], section.values.iloc[:, ::-1].rank(pct=True)
    figure = Figure((7, 0.8 + 0.3 * shap.shape[1]))
    axes = figure.subplots()
    height = np.arange(shap.shape[1]) + np.random.default_rng(0).uniform(-0.28, 0.28, shap.shape)
    axes.axvline(0, color="#9aa4b4", lw=0.8)
    dots = axes.scatter(
        shap, height, 7, ranks.to_numpy().ravel(), cmap="coolwarm", vmin=0, vmax=1, lw=0, rasterized=True
    )
    figure.set_dpi(160)
    axes.set_yticks(range(shap.shape[1]), shap.columns)
    axes.set_xlabel("SHAP value, in log-odds of failure")
    figure.colorbar(dots, aspect=50, label="The predictor's value").set_ticks([0, 1], labels=["Low", "High"])
    return figure


_PLOTS = {Curves: _curves, Bars: _bars, CriticalDifference: _critical_difference, Swarm: _swarm}
