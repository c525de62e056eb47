"""The files of a small git repository. Many tools for developers do nothing outside one."""

import functools
import hashlib
import zlib

from interface_snapshot.lines.model import File

_AUTHOR = "Sample <sample@example.com> 1600000000 +0000"
_SETTINGS = """\
[user]
name = Sample
email = sample@example.com
[remote "origin"]
url = https://example.com/sample/sample.git
"""


@functools.cache
def repository_files() -> tuple[File, ...]:
    """Two commits on `main`, with no file in them. The first is released as v1.0.0."""
    objects: dict[str, bytes] = {}

    def store(kind: str, content: str) -> str:
        data = f"{kind} {len(content)}\0{content}".encode()
        name = hashlib.sha1(data, usedforsecurity=False).hexdigest()
        objects[f"objects/{name[:2]}/{name[2:]}"] = zlib.compress(data)
        return name

    head = f"tree {store('tree', '')}\n"
    people = f"author {_AUTHOR}\ncommitter {_AUTHOR}\n"
    first = store("commit", f"{head}{people}\nfeat: add alpha\n")
    second = store("commit", f"{head}parent {first}\n{people}\nfix: mend alpha\n")
    texts = {
        "HEAD": "ref: refs/heads/main\n",
        "config": _SETTINGS,
        "refs/heads/main": f"{second}\n",
        "refs/tags/v1.0.0": f"{first}\n",
    }
    contents = objects | {path: text.encode() for path, text in texts.items()}
    return tuple(File(f"work/.git/{path}", content) for path, content in contents.items())
