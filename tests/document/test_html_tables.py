"""Tables whose markup would put a value under the wrong name, or lose it."""

import pytest

from tests.document import stored

HEADER = "<tr><th>Town<th>Votes"
SECTIONED = [["a", "1", "North"], ["b", "2", "North"], ["c", "3", "South"]]


def first_table(rows):
    return stored(f"<table>{rows}</table>".encode()).tables()[0]


@pytest.mark.parametrize("header", [HEADER, ""])
def test_a_banner_on_top_is_the_first_section_if_the_table_starts_anew(header):
    north = f"<tr><td colspan=2>North{header}<tr><td>a<td>1<tr><td>b<td>2"
    assert first_table(f"{north}<tr><td colspan=2>South{header}<tr><td>c<td>3").rows == SECTIONED


def test_a_title_above_the_only_header_is_no_section():
    table = first_table(f"<tr><th colspan=2>Results{HEADER}<tr><td>a<td>1<tr><th colspan=2>Late<tr><td>b<td>2")
    assert (table.caption, table.rows) == ("Results", [["a", "1", None], ["b", "2", "Late"]])


def test_the_footer_belongs_to_no_section():
    body = "<tr><th colspan=2>North<tr><td>a<td>1<tr><td>b<td>2<tr><th colspan=2>South<tr><td>c<td>3"
    assert first_table(f"{HEADER}{body}<tfoot><tr><th>Total<td>6").rows == [*SECTIONED, ["Total", "6", None]]


def test_a_value_laid_out_by_an_inner_table_is_kept():
    bar = "<table><tr><td class=bar><td>12</table>"
    assert first_table(f"{HEADER}<tr><td>a<td>{bar}<tr><td>b<td>3").rows == [["a", "12"], ["b", "3"]]


@pytest.mark.parametrize(
    "label",
    ["<b class=label>Votes</b>", "<span class=narrow>Votes:</span> ", "<div class=flex><p class=narrow>Votes</p>"],
)
def test_headings_repeated_for_narrow_screens_are_dropped(label):
    assert first_table(f"{HEADER}<tr><td>a<td>{label}1<tr><td>b<td>{label}2").rows == [["a", "1"], ["b", "2"]]


def test_values_that_only_start_like_their_heading_stay_whole():
    assert first_table(f"{HEADER}<tr><td>Town A<td>1<tr><td>Town B<td>2").rows == [["Town A", "1"], ["Town B", "2"]]


def test_a_row_of_filters_adds_nothing_to_the_headings():
    filters = "<tr><td><input><td><select><option>All<option>1</select>"
    assert first_table(f"<thead>{HEADER}{filters}</thead><tr><td>a<td>1").headings == ["Town", "Votes"]


def test_a_raised_letter_after_initials_or_a_percentage_is_a_footnote_mark():
    assert first_table(f"{HEADER}<tr><td>UK<sup>a</sup><td>5%<sup>b</sup>").rows == [["UK", "5%"]]


@pytest.mark.parametrize(("current", "goes_on"), [(1, True), (2, True), (3, False)])
def test_a_grid_that_pages_by_posting_a_form_says_that_it_goes_on(cli, server, current, goes_on):
    link = """<a href="javascript:__doPostBack('grid','Page${0}')">{0}</a>"""
    pager = "".join(f"<td>{number if number == current else link.format(number)}</td> " for number in (1, 2, 3))
    server.pages["http://a.test/"] = (
        f"<table>{HEADER}<tr><td>a<td>1<tr><td colspan=2><table><tr>{pager}</table></table>"
    )
    _, out, err = cli("table", "http://a.test/")
    assert out.split() == ["Town,Votes", "a,1"]
    assert ("cannot be followed" in err) == goes_on


def test_a_header_that_changes_gives_new_columns():
    years = [("2019", "a", 1), ("2020", "b", 2), ("2019", "c", 3)]
    table = first_table("".join(f"<tr><th>N<th>{year}<tr><td>{name}<td>{value}" for year, name, value in years))
    assert table.headings == ["N", "2019", "2020"]
    assert table.rows == [["a", "1", None], ["b", None, "2"], ["c", "3", None]]


def test_a_header_may_change_wholly():
    table = first_table(f"{HEADER}<tr><td>a<td>1<tr><th>County<th>Seats<tr><td>b<td>2")
    assert table.headings == ["Town", "Votes", "County", "Seats"]
    assert table.rows == [["a", "1", None, None], [None, None, "b", "2"]]


@pytest.mark.parametrize("row", ["<th>Total<th>1", "<th>Subtotal<th>2020", "<th>North<th>", "<th>Borg<th>15"])
def test_totals_and_subheadings_are_no_new_header(row):
    table = first_table(f"{HEADER}<tr><td>a<td>1<tr>{row}<tr><td>b<td>2")
    assert (table.headings, len(table.rows)) == (["Town", "Votes"], 3)


@pytest.mark.parametrize("role", ["table", "grid"])
def test_a_table_of_roles_is_read_and_numbered_after_the_real_ones(role):
    markup = f"""<div role={role}><div role=rowgroup><div role=row>
    <span role=columnheader>Town</span><span role=columnheader>Votes</span></div></div>
    <div role=row><div><span role=rowheader>a</span></div><span role=gridcell>1</span></div>
    <div role=row><span role=cell aria-colindex=2>2</span></div></div>"""
    (alone,) = stored(markup.encode()).tables()
    assert (alone.headings, alone.rows) == (["Town", "Votes"], [["a", "1"], [None, "2"]])
    real, by_role = stored(f"{markup}<table>{HEADER}<tr><td>z<td>9</table>".encode()).tables()
    assert (real.number, real.rows, by_role.number, by_role.rows) == (1, [["z", "9"]], 2, alone.rows)
