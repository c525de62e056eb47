import hashlib

from tests.service.builders import DOCUMENTS, Served, cobra, code, ids, slots, warnings
from tests.support import save


def serve(folder, documents):
    for name, content in documents.items():
        save(folder / "docs" / name, content)
    return Served.of(folder, {"documents": {"acme": str(folder / "docs")}}, acme=cobra("acme"))


def test_documents_are_listed_and_read(acme):
    data = DOCUMENTS["acme_ship.md"].encode()
    assert acme.list_documents()["items"] == [
        {"id": "acme::acme_ship.md", "title": "Shipping", "byteLength": len(data)},
        {"id": "acme::guide/intro.md", "title": "intro", "byteLength": 5},
    ]
    result, content_id = acme.read_documents(ids=["acme_ship.md"]), hashlib.sha256(data).hexdigest()
    assert result["results"][0]["value"] == {"id": "acme::acme_ship.md", "contentId": content_id, "text": data.decode()}
    assert result["meta"]["view"] == {"contentIds": {"acme::acme_ship.md": content_id}}


def test_a_comment_in_a_code_block_is_no_title(tmp_path):
    served = serve(tmp_path, {"a.md": "```sh\n# comment\n```\n## Title\r\n"})
    assert served.list_documents()["items"][0]["title"] == "Title"


def test_nothing_outside_the_folder_is_read(tmp_path):
    outside = save(tmp_path / "private/outside.md", "Private words")
    served = serve(tmp_path, {"good.md": "Public words", "latin.md": b"\xe9"})
    (tmp_path / "docs/link.md").symlink_to(outside)
    (tmp_path / "docs/gone.md").symlink_to("nothing.md")
    (tmp_path / "docs/folder").symlink_to(outside.parent)
    names = ["link.md", "gone.md", "latin.md", "../private/outside.md", str(outside), "folder/outside.md", "good.md"]
    assert slots(served.read_documents(ids=names)) == [*["SOURCE_UNREADABLE"] * 3, *["NOT_FOUND"] * 3, "acme::good.md"]
    for result in (served.list_documents(), served.search_documents(text="words", targets=[*names[:3], "good.md"])):
        assert (ids(result), warnings(result)) == (["acme::good.md"], ["CG_SOURCE_UNREADABLE"] * 3)
        assert result["meta"]["completeness"] == "partial"


def test_document_budgets_count_bytes_and_inputs(tmp_path):
    many = {f"{n}/acme.md": "word" for n in range(129)}
    served = serve(tmp_path, {"fits.md": "é" * 16_384, "over.md": "é" * 16_384 + "x", **many})
    assert slots(served.read_documents(ids=["fits.md", "over.md"])) == ["acme::fits.md", "BUDGET_EXCEEDED"]
    assert code(served.read_documents(ids=["fits.md"] * 9)) == "BUDGET_EXCEEDED"
    assert [len(page["items"]) for page in served.pages("list_documents")] == [20] * 6 + [11]
    assert len(served.search_documents(text="word", targets=list(many)[1:], limit=99)["items"]) == 8
    for targets in (["acme"], ["fits.md"] * 129):
        assert code(served.search_documents(text="word", targets=targets)) == "BUDGET_EXCEEDED"


def test_a_command_is_searched_through_its_documents(acme):
    hits = acme.search_documents(text="PARCEL sea first", targets=["acme ship"])["items"]
    assert [(hit["startOffset"], hit["endOffset"], hit["snippet"]) for hit in hits] == [
        (32, 57, "Parcels go by air or sea."),
        (12, 30, "Étiquettes first."),
    ]
    assert warnings(acme.search_documents(text="x", targets=["acme post"])) == ["no_documents"]
    assert code(acme.search_documents(text="x", targets=["nope.md"])) == "NOT_FOUND"


def test_a_snippet_of_a_long_paragraph_holds_the_match_and_whole_characters(tmp_path):
    text = f"{'語' * 2_000} needle {'語' * 2_000}"
    (hit,) = serve(tmp_path, {"a.md": text}).search_documents(text="needle", targets=["a.md"])["items"]
    assert text.encode()[hit["startOffset"] : hit["endOffset"]].decode() == hit["snippet"]
    assert "needle" in hit["snippet"] and 2_045 < len(hit["snippet"].encode()) <= 2_048
