import os
from concurrent.futures import ThreadPoolExecutor

from interface_snapshot.cache import Cache
from tests.gate.changes import remove


def test_parallel_runs_and_a_damaged_cache_are_harmless(repo, tmp_path):
    remove(repo).commit().env = {"INTERFACE_SNAPSHOT_CACHE": tmp_path / "cache"}
    with ThreadPoolExecutor() as pool:
        reports = {result.exits(1).out for result in pool.map(lambda _: repo.run("check"), range(3))}
    entries = sorted((tmp_path / "cache/captures").iterdir())
    contents = [entry.read_bytes() for entry in entries]
    for entry, other in zip(entries, [contents[-1][:40], *contents], strict=False):
        entry.write_bytes(other)
    assert reports == {repo.run("check").out}


def test_the_cache_drops_what_was_used_longest_ago(tmp_path):
    cache = Cache(tmp_path, max_bytes=25_000)
    for key in "abc":
        cache.put(key, key.encode() * 10_000)
        for age, entry in enumerate(sorted(tmp_path.iterdir())):
            os.utime(entry, (age, age))
    assert [cache.get(key) is not None for key in "abc"] == [False, True, True]
