"""Line editing for the shell: history, colours, completion, and when Enter runs the text."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator

from prompt_toolkit import PromptSession
from prompt_toolkit.completion import CompleteEvent, Completer, Completion
from prompt_toolkit.document import Document
from prompt_toolkit.formatted_text import StyleAndTextTuples
from prompt_toolkit.history import FileHistory
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.lexers import Lexer
from prompt_toolkit.styles import Style

from squeal.connection import Connection
from squeal.language.completion import KEYWORDS, is_complete
from squeal.planner.tokens import scan

_PASSWORD = re.compile(r"""(://[^\s/?#:'"]*):[^\s/?#'"]*@""")  # of a URL anywhere in a text

# The terminal's own palette, which its owner has made readable on its background.
_STYLE = Style.from_dict(
    {
        "keyword": "bold ansiblue",
        "string": "ansigreen",
        "number": "ansimagenta",
        "parameter": "ansimagenta",
        "comment": "italic ansibrightblack",
    }
)


def make_prompt(web: Connection) -> PromptSession[str]:
    keys = KeyBindings()

    @keys.add("enter")
    def run_or_continue(event: KeyPressEvent) -> None:
        buffer = event.current_buffer
        if buffer.complete_state and buffer.complete_state.current_completion:
            buffer.complete_state = None
        elif is_complete(buffer.text):
            buffer.validate_and_handle()
        else:
            buffer.newline(copy_margin=False)

    return PromptSession(
        "squeal> ",
        multiline=True,
        prompt_continuation="   ...> ",
        history=_History(web.settings.store_path.with_name(f"{web.settings.store_path.name}-history")),
        lexer=_Colours(),
        style=_STYLE,
        completer=_Names(web),
        complete_while_typing=False,
        key_bindings=keys,
    )


class _History(FileHistory):
    """Writes the statements to a file without the passwords in their URLs."""

    def store_string(self, string: str) -> None:
        super().store_string(_PASSWORD.sub(r"\1@", string))


class _Colours(Lexer):
    def lex_document(self, document: Document) -> Callable[[int], StyleAndTextTuples]:
        lines: list[StyleAndTextTuples] = [[]]
        for token in scan(document.text):
            style = f"class:{'keyword' if token.keyword in KEYWORDS else token.kind}"
            first, *others = token.text.split("\n")
            lines[-1].append((style, first))
            lines += [[(style, text)] for text in others]
        return lines.__getitem__


class _Names(Completer):
    def __init__(self, web: Connection) -> None:
        self._web = web

    def get_completions(self, document: Document, complete_event: CompleteEvent) -> Iterator[Completion]:
        for found in self._web.complete(document.text, document.cursor_position):
            yield Completion(found.text, -found.replaces, display_meta=found.kind)
