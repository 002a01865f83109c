import random

import pytest

from squeal.agents import replies
from squeal.agents.replies import Cursor
from squeal.errors import ProgrammingError
from squeal.tasks.task import Task

MOST = replies.MAX_CHARACTERS + 4000  # with the names of the fields, and the cursors of cut cells


def whole(task, cell):
    text = ""
    while isinstance(cell, dict):
        text, cell = text + cell["start"], replies.later_reply(task, Cursor.parse(cell["cursor"]))["text"]
    return text + cell if text else cell


@pytest.mark.parametrize("seed", range(20))
def test_the_replies_are_bounded_and_add_up_to_the_answer(seed):
    chance, task = random.Random(seed), Task(print)
    for number in range(chance.randint(1, 4)):
        width, sizes = chance.choice([1, 3, 20]), chance.choice([[0, 5], [5, 3000], [5, 5, 60_000]])
        values = [None, 7, *(chance.choice('a"\n\0語') * size for size in sizes)]
        height = chance.choice([0, 1, 3, 450 if max(sizes) < 100 else 9])
        task.add(str(number), ["c"] * width, [chance.choices(values, k=width) for _ in range(height)])
    pages = [replies.first_reply(task)]
    while cursor := pages[-1].get("next_cursor"):
        pages.append(replies.later_reply(task, Cursor.parse(cursor)))
    found = {}
    for page in pages:
        assert len(replies.as_text(page)) <= MOST
        assert sum(len(table["rows"]) for table in page["tables"]) <= replies.MAX_ROWS
        for table in page["tables"]:
            rows = found.setdefault(table["name"], [])
            assert table["offset"] == len(rows)
            rows += [tuple(whole(task, cell) for cell in row) for row in table["rows"]]
    assert found == {table.name: table.rows for table in task.tables}


def test_remarks_are_bounded_and_keep_their_remedies():
    task = Task(print)
    task.notices = [f"{number} {'x' * 5000} raise the limit" for number in range(100)]
    notices = replies.first_reply(task)["notices"]
    assert notices[0].endswith("raise the limit") and notices[-1] == "and 88 more"
    assert len(replies.as_text(notices)) < 8000


@pytest.mark.parametrize("place", ["1.0", "0.5.0.0", "0.0.9.0"])
def test_a_cursor_beyond_the_answer_is_an_error(place):
    task = Task(print)
    task.add("rows", ["a"], [(1,)])
    with pytest.raises(ProgrammingError, match="no such place"):
        replies.later_reply(task, Cursor.parse(f"{task.id}.{place}"))
