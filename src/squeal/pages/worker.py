"""A parsing process: pickled arguments of `try_read_content` in, its pickled result out, each behind its length.

This is a plain subprocess because `multiprocessing` would run the user's script again in every worker.
"""

from __future__ import annotations

import os
import pickle
import signal
import struct
import sys
from contextlib import suppress

from squeal.document import isolation
from squeal.pages.content import try_read_content

LENGTH = struct.Struct("<I")


def frame(message: object) -> bytes:
    data = pickle.dumps(message, pickle.HIGHEST_PROTOCOL)
    return LENGTH.pack(len(data)) + data


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    isolation.become_worker()
    with suppress(AttributeError, OSError):  # not every system has this
        os.nice(10)  # the process that feeds the workers must never wait for a core
    requests = sys.stdin.buffer
    # Either pipe ends when the parent does, however it dies.
    with suppress(OSError, EOFError, pickle.UnpicklingError), open(1, "wb", closefd=False) as replies:
        reply: object = "ready"
        while True:
            replies.write(frame(reply))
            replies.flush()
            if len(header := requests.read(LENGTH.size)) < LENGTH.size:
                return
            arguments = pickle.loads(requests.read(*LENGTH.unpack(header)))
            with isolation.time_limit():
                reply = try_read_content(*arguments)


if __name__ == "__main__":
    main()
