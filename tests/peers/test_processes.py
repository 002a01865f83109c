"""Five `squeal peer` processes. The user lists only the first, which lists the others."""

import os
import subprocess
import sys
from contextlib import ExitStack

import pytest

from squeal.errors import PartialAnswer
from squeal.helpers.peering.messages import write_query
from tests.peers.harness import KEY, page, post, query, search

LISTS = {"eve": [], "dee": [], "cai": [], "bo": [], "ana": ["bo", "cai", "dee", "eve"]}
TARGET = "http://rivers.test/holts"
BACKLINKS = "SELECT source_url, anchor, contributor FROM rlink WHERE dest_url = ? AND helper = 'peers' ORDER BY 1"


def test_five_peers_answer_what_none_could_and_go_on_when_one_is_killed(fill, member, tmp_path):
    with ExitStack() as stack:
        processes, addresses = {}, {}
        for name, listed in LISTS.items():
            fill(name, {f"http://{name}.test/": page(f"Notes of {name}", "An otter swam by.", (TARGET, f"by {name}"))})
            command = [
                "peer",
                "--port",
                "0",
                "--name",
                name,
                "--share",
                f"{name}.test",
                "--db",
                tmp_path / f"{name}.db",
            ]
            settings = {"SQUEAL_PEER_KEY": KEY, "SQUEAL_PEERS": ",".join(addresses[other] for other in listed)}
            process = subprocess.Popen(
                [sys.executable, "-m", "squeal", *command], env=os.environ | settings, stdout=subprocess.PIPE, text=True
            )
            stack.enter_context(process)
            stack.callback(process.kill)
            processes[name], addresses[name] = process, process.stdout.readline().strip()
            assert addresses[name].startswith("http://127.0.0.1:")

        web, everyone = member(addresses["ana"]), sorted(LISTS)
        assert search(web) == [(f"http://{name}.test/", name) for name in everyone]
        links = [(f"http://{name}.test/", f"by {name}", name) for name in everyone]
        assert web.execute(BACKLINKS, [TARGET]).fetchall() == links

        for address in addresses.values():
            assert post(address, write_query(query()), key=None) == (401, b"")
            assert post(address, write_query(query()), key=KEY + "x") == (401, b"")

        processes["bo"].kill()
        processes["bo"].wait()
        with pytest.raises(PartialAnswer, match=addresses["bo"]) as partial:
            search(web)
        assert [name for _, name in partial.value.rows] == ["ana", "cai", "dee", "eve"]

        web.remove_peers(addresses["bo"])
        assert web.execute(BACKLINKS, [TARGET]).fetchall() == [link for link in links if link[2] != "bo"]

        processes["ana"].terminate()
        assert processes["ana"].wait() == 0

        # The way to the others was through ana, but its responses told of them.
        web.remove_peers(addresses["ana"])
        web.approve_peers([addresses[name] for name in ("cai", "dee", "eve")])
        assert web.execute(BACKLINKS, [TARGET]).fetchall() == links[2:]
