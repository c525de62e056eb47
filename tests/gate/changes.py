"""The sample program's intended changes, one for each kind of record."""

from tests.support import ITEM, RENAMED_ITEM, RUSH


def rename(repo):
    return repo.edit(ITEM, RENAMED_ITEM)


def require(repo):
    return repo.edit('"--since")', '"--since", required=True)')


def move(repo):
    repo.edit('@main.command()\n@click.option("--since")', '@main.command(hidden=True)\n@click.option("--since")')
    return repo.append('main.add_command(click.Command("log", callback=history.callback, params=history.params))')


def extract(repo):
    repo.edit(RUSH, RUSH.replace("True", "True, hidden=True"))
    repo.append("EXPRESS = functools.partial(order.callback, rush=True)")
    return repo.append('main.add_command(click.Command("express", None, EXPRESS, order.params[::2]))')


def remove(repo):
    return repo.edit(RUSH, "")
