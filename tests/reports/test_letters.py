import io
from html import unescape

import openpyxl

from fdp.reports import workbook
from fdp.reports.letters import failure_letter, letter
from tests.reports.made_up import alerted, run_of

MARKUP = "<img src=x onerror=alert(1)>"


def cells(sent):
    book = openpyxl.load_workbook(io.BytesIO(sent.attachments["watchlist.xlsx"]))
    return [value for sheet in book for row in sheet.values for value in row]


def test_an_owner_sees_only_their_own_firms_and_counts():
    result = run_of(
        alerted("mine", owner="north@example.org", exposure=100),
        alerted("theirs", 0.5, owner="south@example.org", exposure=777),
        {"firm_id": "theirs too", "owner": "south@example.org", "status": "stale"},
    )
    sent = letter(result, "north@example.org", 0)
    assert sent.subject.endswith("0 distress, 1 watch, 1 new")
    for part in (sent.text, sent.html, str(cells(sent))):
        assert "mine" in part
        assert not any(secret in part for secret in ("theirs", "south", "777", "877"))
    assert letter(result, None, 0).subject.endswith("1 distress, 1 watch, 2 new; 1 we cannot vouch for")


def test_an_owners_workbook_is_never_cut(monkeypatch):
    monkeypatch.setattr(workbook, "MOST_ROWS", 2)
    ids = [f"firm {number}" for number in range(5)]
    result = run_of(*(alerted(firm_id, owner="north@example.org") for firm_id in ids))
    assert set(ids) <= set(cells(letter(result, "north@example.org", 0)))


def test_a_year_without_alerts_still_has_a_short_letter():
    sent = letter(run_of({"firm_id": "1"}, simulated=False), None, 0)
    assert sent.subject == "Watch-list 30 June 2025: no alerts among 1 firm"
    assert len(sent.text) < 600


def test_a_note_that_is_also_the_first_reason_is_given_once():
    sent = letter(run_of(alerted("1", note="It is overdue", reason_1="It is overdue")), None, 0)
    assert sent.text.count("It is overdue") == 1


def test_a_revision_says_that_it_replaces_the_list():
    sent = letter(run_of(alerted("1")), None, 2)
    assert "revision 2" in sent.subject
    assert "replaces" in sent.text and "replaces" in sent.html


def test_the_html_part_suits_gmail_however_long_the_list():
    long = {"name": "株" * 900, "note": "n" * 900, "override": "o" * 900}
    kinds = [{}, {"change": "same", "status": "held"}, {"alert": "", "status": "failed"}]
    firms = [alerted(f"{at}-{number}", **long | kind) for at, kind in enumerate(kinds) for number in range(40)]
    html = letter(run_of(*firms), None, 0).html
    assert len(html.encode()) < 100_000
    assert not any(tag in html for tag in ("<script", "<style", "<svg", "<img", "<link"))


def test_users_text_stays_text_in_letters():
    result = run_of(alerted(MARKUP, name=MARKUP, note=MARKUP, override=MARKUP, reason_1=MARKUP), notices=[MARKUP])
    for sent in (letter(result, None, 0), failure_letter(MARKUP, MARKUP)):
        assert "<img" not in sent.html
        assert MARKUP in unescape(sent.html) and MARKUP in sent.text
