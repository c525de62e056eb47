"""Keep the values of the variables in `pass_env` out of what a program answers.

With `SHOP_TOKEN=s3cr3t/x`, the answer `{"default": "db://s3cr3t%2Fx"}` becomes `{"default": "db://<SHOP_TOKEN>"}`.
JSON is edited token by token, so it stays valid and the rest of it stays as it was.

A short value also occurs by chance. `SHOP_ENV=test` must not rename the command `test`, so an ordinary word or a small
number is replaced only in a default, unless the variable's name calls it a secret. A switch, such as `1`, never is.
"""

import base64
import json
import os
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple
from urllib.parse import quote, quote_plus

_SWITCH = re.compile(r"(?is).?|true|false|yes|no|on|off|null|none")
_ORDINARY = re.compile(r"[a-z]{1,12}|[A-Z]{1,12}|\d{1,3}")
_CALLED_SECRET = re.compile(r"(?i)token|secret|pass|pwd|key|pin|auth|cred")
_UNMISTAKABLE = 8  # A shorter value is replaced only as a whole word.
_DEFAULT_KEYS = ('"default"', '"const"', '"bare"')
_JSON_TOKEN = re.compile(r'("[^"\\]*(?:\\.[^"\\]*)*")(\s*:)?|-?\d[\d.eE+-]*', re.DOTALL)


class _Secret(NamedTuple):
    label: str
    value: str
    pattern: re.Pattern[str]
    is_ordinary: bool


def without_secrets(data: bytes, names: Sequence[str]) -> bytes:
    """What a process answered, with the name of each variable of `pass_env` in place of its value."""
    secrets = [_secret(name) for name in names if not _SWITCH.fullmatch(os.environ.get(name, ""))]
    if not secrets:
        return data
    secrets.sort(key=lambda secret: -len(secret.value))  # One may be a part of another.
    text = data.decode(errors="surrogateescape")
    if _is_json(text):
        text = _clean_json(text, secrets)
    else:
        text = _clean_text(text, [secret for secret in secrets if not secret.is_ordinary])
    return text.encode(errors="surrogateescape")


def _secret(name: str) -> _Secret:
    value = os.environ[name]
    alternatives = []
    for form in sorted(set(filter(None, _forms(value))), key=lambda form: (-len(form), form)):
        escaped = re.escape(form)
        alternatives.append(escaped if len(form) >= _UNMISTAKABLE else rf"(?<![^\W_]){escaped}(?![^\W_])")
    is_ordinary = bool(_ORDINARY.fullmatch(value)) and not _CALLED_SECRET.search(name)
    return _Secret(f"<{name}>", value, re.compile("|".join(alternatives)), is_ordinary)


def _forms(value: str) -> Iterator[str]:
    """The ways in which programs commonly write a value."""
    raw = os.fsencode(value)
    for text in (value, value.strip(), raw.decode("latin-1")):  # The probe sends a line's bytes as Latin-1.
        yield from (text, repr(text)[1:-1], json.dumps(text, ensure_ascii=False)[1:-1])
        yield from (json.dumps(text)[1:-1], json.dumps(text)[1:-1].replace("/", "\\/"))
    yield from (quote(raw), quote(raw, safe=""), quote_plus(raw))
    if len(raw) < _UNMISTAKABLE:
        return
    yield from (raw.hex(), value.lower(), value.upper())
    yield from (line.strip() for line in value.splitlines() if len(line.strip()) >= _UNMISTAKABLE)
    for encode in (base64.b64encode, base64.urlsafe_b64encode):
        yield encode(raw).decode()
        for start in range(3):  # Inside a longer text, as in `Basic …`, it may begin anywhere in a group of three.
            whole_groups = raw[start : start + (len(raw) - start) // 3 * 3]
            yield encode(whole_groups).decode()


def _is_json(text: str) -> bool:
    try:
        return isinstance(json.loads(text.removeprefix("\ufeff")), dict | list)
    except (ValueError, RecursionError):
        return False


def _clean_text(text: str, secrets: Sequence[_Secret]) -> str:
    for secret in secrets:
        text = secret.label.join(secret.pattern.split(text))
    return text


def _clean_json(text: str, secrets: Sequence[_Secret]) -> str:
    unusual = [secret for secret in secrets if not secret.is_ordinary]
    key = ""

    def clean(token: re.Match[str]) -> str:
        nonlocal key
        string, colon = token.groups("")
        if colon:
            key = string
            sought = [secret for secret in unusual if len(secret.value) >= _UNMISTAKABLE]
        elif key in _DEFAULT_KEYS:
            sought = list(secrets)
        else:
            sought = unusual
        if string:
            content = json.loads(string)
        elif key in _DEFAULT_KEYS or len(token[0]) >= _UNMISTAKABLE:  # Any other number may be a status or a line.
            content = token[0]
        else:
            return token[0]
        cleaned = _clean_text(content, sought)
        return token[0] if cleaned == content else json.dumps(cleaned) + colon

    return _JSON_TOKEN.sub(clean, text)
