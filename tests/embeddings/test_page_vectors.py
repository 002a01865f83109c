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


@pytest.fixture
def corpus():
    bodies = ["<p>otter", "<p>comet", "<p>lutra", "<html lang=de><p>otter"]
    return corpus_of({f"http://a.test/{n}": body for n, body in enumerate(bodies)})


@pytest.fixture
def embedder(corpus, tmp_path):
    folder = write_model(tmp_path, "otter lutra", "comet", only_english=True)
    return open_embedder(corpus.store, Job(Policy(Settings(model=str(folder)))))


def test_the_lead_comes_before_labels_and_the_frame_is_left_out(embedder):
    page = read_html(f"<title>Otters</title><nav>Home</nav><main><p>Edit<p>{LEAD}</main>")
    assert page_text(page, embedder) == f"Otters\n{LEAD}\nEdit"


@pytest.mark.parametrize(
    "markup",
    [
        "<p>Der Seeotter ist ein Raubtier, das an der Küste lebt und sich von Seeigeln ernährt.",
        "<p>ラッコは北太平洋の沿岸に生息する哺乳類である。",
        "<html lang=cs><p>Vydra je savec.",
        "<p>",
    ],
)
def test_a_page_that_the_model_cannot_read_has_no_text(embedder, markup):
    assert page_text(read_html(markup), embedder) == ""


def test_each_document_gets_its_row(corpus, embedder):
    ids = [page.document_id for page in corpus.pages]
    found = page_vectors(embedder, corpus.store, [*ids, ids[0], 999])
    assert cosines(found, found[0]).round(2).tolist() == [1, 0, 1, 0, 1, 0]
