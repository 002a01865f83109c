import pytest

from tests.document import stored


@pytest.mark.parametrize(
    "markup",
    [
        "<p style='DISPLAY: None'>cheap <b style=display:block>pills</b></p>seen",
        "<p style=visibility:hidden>cheap<b style=visibility:visible>seen</b>pills",
        "<p style='font:0/0 a'>cheap <i style=font-size:2em>pills</i><b style=font-size:9pt>seen",
        "<p style=opacity:0>cheap pills",
        "<p style=height:0;overflow:hidden>cheap pills",
        "<p style=position:absolute;left:-9999px>cheap pills",
        "<p style=text-indent:-100em>cheap pills",
        "<style><!-- i, p.x {display:none} --></style><p class='x y'>cheap pills</p><b class=x>seen",
        "<style>#a {display:none} .b {display:block}</style><p id=a class=b>cheap pills",
        "<style>.a {display:none !important}</style><p class=a style=display:block>cheap pills",
        "<body bgcolor=FFFFFF>seen<font color=White>cheap pills<a href=x>seen</a></font>",
        "<font color=#fff>cheap pills</font>",
        "<body bgcolor=black text=white link=#000000>seen<a href=x>cheap pills</a>",
        "<div style='background:rgb(255, 0, 0)'><p style=color:#F00>cheap pills",
    ],
)
def test_hidden(markup):
    assert stored(markup.encode()).hidden_text() == "cheap pills"


@pytest.mark.parametrize(
    "markup",
    [
        "<p style=opacity:0.5;font-size:.8em;margin-left:-20px;height:0;left:-9999px>words",
        "<p class=sr-only style=position:absolute;left:-9999px>words",
        "<a href=#main style=position:absolute;top:-9999px>words",
        "<template><p style=display:none>words</template><div style=display:none><script>words</script>",
        "<style>.tab {display:none} .tab.open {display:block}</style><p class='tab open'>words",
        "<style>@media print {p {display:none}}</style><style media=print>p {display:none}</style><p>words",
        "<table bgcolor=navy><td><font color=white>words",
        "<body background=sky.gif bgcolor=white><font color=white>words",
        "<link rel=stylesheet href=dark.css><p style=color:white>words",
    ],
)
def test_not_hidden(markup):
    assert stored(markup.encode()).hidden_text() == ""
