import base64
import json
from urllib.parse import quote

import pytest

from interface_snapshot.runner.secrets import without_secrets

TOKEN = 'hünter/2 "zq" 9f3k'


def cleaned(monkeypatch, document, **variables):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    return json.loads(without_secrets(json.dumps(document).encode(), list(variables)))


@pytest.mark.parametrize(
    "written",
    [TOKEN, json.dumps(TOKEN)[1:-1], quote(TOKEN, safe=""), TOKEN.encode().decode("latin-1"), TOKEN.encode().hex()],
)
def test_a_value_is_replaced_however_it_is_written(monkeypatch, written):
    assert cleaned(monkeypatch, {"out": f"a{written}z"}, SHOP=TOKEN) == {"out": "a<SHOP>z"}
    assert without_secrets(f"a{written}z \xff".encode(), ["SHOP"]) == "a<SHOP>z \xff".encode()


@pytest.mark.parametrize("user", ["a:", "ab:", "abc:"])
def test_a_value_inside_base64_is_replaced(monkeypatch, user):
    (header,) = cleaned(monkeypatch, [base64.b64encode(f"{user}{TOKEN}".encode()).decode()], SHOP=TOKEN)
    assert "<SHOP>" in header and len(header) <= len("<SHOP>") + 12


def test_a_short_value_leaves_the_rest_of_the_document_alone(monkeypatch):
    flag = {"name": "test", "arity": "1", "hidden": True, "line": 4821, "summary": "qz7, not aqz7", "default": "test"}
    document = [flag, {"default": 4821}]
    expected = [flag | {"summary": "<PIN>, not aqz7", "default": "<MODE>"}, {"default": "<CODE>"}]
    assert cleaned(monkeypatch, document, MODE="test", DEBUG="1", CI="true", PIN="qz7", CODE="4821") == expected


def test_an_ordinary_word_is_replaced_everywhere_if_it_is_called_a_secret(monkeypatch):
    assert cleaned(monkeypatch, ["[default: swordfish]"], DB_PASSWORD="swordfish") == ["[default: <DB_PASSWORD>]"]
