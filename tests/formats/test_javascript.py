import pytest

from squeal.formats.javascript import SPREAD, Computed, Script


def first(code):
    return next(Script(code).objects_with("a"))


def test_literals_and_constants_are_read():
    code = """
        const shared = {b: [1, true, null]}
        const name: string = 'it\\'s'  // {a: 0}
        export default async function () { return {"a": name, ...shared, c: /[{'"]/, d: `plain`,} satisfies Config }
    """
    assert first(code) == {"a": "it's", "b": [1, True, None], "c": Computed("""/[{'"]/"""), "d": "plain"}


def test_what_needs_running_is_marked():
    found = first("({a: isDev ? 'x' : 'y', b: `${x}/`, ...more(), c(x) { return 1 }, d: process.env.D || '/'})")
    assert [key for key, value in found.items() if isinstance(value, Computed)] == ["a", "b", SPREAD, "c"]
    assert found["d"] == "/"


@pytest.mark.parametrize("value", ["loop", "[" * 2000 + "]" * 2000, "'open", "", "...", "[...]"])
def test_odd_code_is_read_without_an_error(value):
    assert first(f"const loop = [loop]; x = {{a: 1, b: {value}\n}}")["a"] == 1
