import pytest

from tests.reports.made_up import alerted, run_of

FIRMS = (
    alerted("1", 0.30, name="Škoda Mill", sector="Food", owner="north@example.org", exposure=10, pd_before=0.29),
    alerted("2", 0.05, name="Alder Works", sector="Steel", owner="north@example.org", exposure=1000),
    alerted("3", 0.12, name="Birch Mill", sector="Steel", owner="south@example.org"),
)
HOSTILE = "\"'></title></script><img src=x onerror=alert(1)>{{7*7}}"


@pytest.fixture
def opened(browser, written):
    """Fails the test on a script error, a dialog, or a request for anything but a file."""
    page, trouble = browser.new_page(), []
    page.on("pageerror", lambda error: trouble.append(error))
    page.on("dialog", lambda dialog: (trouble.append(dialog.message), dialog.dismiss()))
    page.on("request", lambda request: request.url.startswith("file:") or trouble.append(request.url))

    def open_list(*firms, **facts):
        page.goto((written(run_of(*firms, **facts)) / "watchlist.html").as_uri())
        return page

    yield open_list
    page.close()
    assert not trouble


def ids(page):
    return [text.split(" · ")[0] for text in page.locator("tr:visible td.who b + small").all_inner_texts()]


def test_search_ignores_case_and_accents_and_needs_every_word(opened):
    page = opened(*FIRMS)
    for words, found in {"mill": ["1", "3"], "SKODA": ["1"], "mill steel": ["3"], "nothing": []}.items():
        page.get_by_label("Search").fill(words)
        assert ids(page) == found
    assert "0 rows match" in page.get_by_role("status").inner_text()


def test_filters_combine(opened):
    page = opened(*FIRMS)
    page.get_by_label("Sector").select_option("Steel")
    assert ids(page) == ["2", "3"]
    page.get_by_label("Level").select_option("distress")
    assert ids(page) == ["3"]
    page.get_by_label("Owner").select_option("north@example.org")
    assert ids(page) == []


def test_sorting_is_by_value_and_leaves_the_missing_last(opened):
    page = opened(*FIRMS)
    assert ids(page) == ["2", "1", "3"]
    for heading, order in [("PD", "132"), ("PD", "231"), ("Exposure", "213"), ("Exposure", "123"), ("Firm", "231")]:
        page.get_by_role("button", name=heading).click()
        assert ids(page) == list(order)
    page.get_by_label("Order").select_option("rise")
    assert ids(page) == ["3", "2", "1"]


def test_folded_rows_are_searched_and_printed(opened):
    page = opened(*(alerted(f"F{number:02}", name="Mill") for number in range(30)))
    assert len(ids(page)) == 10
    page.emulate_media(media="print")
    assert len(ids(page)) == 30
    page.emulate_media(media="screen")
    page.get_by_role("button", name="Show all 30").click()
    assert len(ids(page)) == 30
    page.get_by_role("button", name="Show fewer").click()
    page.get_by_label("Search").fill("F29")
    assert ids(page) == ["F29"]


def test_hostile_text_stays_text_and_every_page_fits_a_phone(opened):
    fields = dict.fromkeys(("name", "sector", "region", "owner", "note", "override", "reason_1"), HOSTILE)
    inputs = [{"file": HOSTILE, "kind": "statements", "sha256": "0", "loaded_on": "2025-01-01", "rows": 1}]
    page = opened(alerted(f"../{HOSTILE}", status="held", exposure=1, **fields), notices=[HOSTILE], inputs=inputs)
    page.set_viewport_size({"width": 375, "height": 700})
    page.get_by_label("Sector").select_option(HOSTILE)
    for link in (HOSTILE, "Data quality", "Validation", "Watch-list"):
        page.get_by_role("link", name=link, exact=True).first.click()
        page.wait_for_load_state()
        assert HOSTILE in page.inner_text("main")
        assert page.locator("img").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth") <= 375
