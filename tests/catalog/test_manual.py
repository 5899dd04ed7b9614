from pathlib import Path

from fdp.catalog.manual import manual


def test_the_page_of_predictors_is_current():
    assert (Path(__file__).parents[2] / "docs" / "predictors.md").read_text("utf-8") == manual()
