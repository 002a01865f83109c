import pytest

from squeal.document import read_html
from squeal.embeddings.embedder import open_embedder
from squeal.embeddings.pages import page_text, page_vectors
from squeal.mining.dense import cosines
from squeal.pages.job import Job, Policy
from squeal.settings import Settings
from tests.models import write_model
from tests.store.memory import corpus_of

LEAD = "The sea otter is a marine mammal that lives on the coasts of the northern Pacific."


def test_the_lead_comes_before_labels_and_the_frame_is_left_out():
    page = read_html(f"<title>Otters</title><nav>Home</nav><main><p>Edit<p>{LEAD}</main>")
    assert page_text(page) == f"Otters\n{LEAD}\nEdit"


@pytest.mark.parametrize(
    "markup",
    [
        "<p>Der Seeotter ist ein Raubtier, das an der Küste lebt und sich von Seeigeln ernährt.",
        "<p>ラッコは北太平洋の沿岸に生息する哺乳類である。",
        "<html lang=cs><p>Vydra je savec.",
        "<p>",
    ],
)
def test_only_english_stands_for_a_page(markup):
    assert page_text(read_html(markup)) == ""


def test_each_document_gets_its_row(tmp_path):
    bodies = ["<p>otter", "<p>comet", "<p>lutra", "<html lang=de><p>otter"]
    corpus = corpus_of({f"http://a.test/{n}": body for n, body in enumerate(bodies)})
    job = Job(Policy(Settings(model=str(write_model(tmp_path, "otter lutra", "comet")))))
    ids = [page.document_id for page in corpus.pages]
    found = page_vectors(open_embedder(corpus.store, job), corpus.store, [*ids, ids[0], 999])
    assert cosines(found, found[0]).round(2).tolist() == [1, 0, 1, 0, 1, 0]
