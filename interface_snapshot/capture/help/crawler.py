"""Walk a program's commands by asking each for its help. The caller says how a page is obtained."""

from collections.abc import Callable, Sequence

from msgspec.structs import replace

from interface_snapshot import limits
from interface_snapshot.capture.help.completing import Completer
from interface_snapshot.capture.help.visits import (
    NO_COMMAND,
    TIMED_OUT,
    Fetch,
    Page,
    Visit,
    Words,
    alias_target,
    among_commands,
    exists_without_page,
    is_own_page,
    styles_below,
    worth_asking_again,
)
from interface_snapshot.errors import CaptureError, LimitError
from interface_snapshot.projects.sources import Progress
from interface_snapshot.surface.exclusions import is_excluded
from interface_snapshot.surface.formats.help.commands import (
    as_group,
    command_from_listing,
    command_from_page,
    implied_group,
    with_declared_flags,
)
from interface_snapshot.surface.formats.help.labels import labelled
from interface_snapshot.surface.formats.help.listings import Listed
from interface_snapshot.surface.formats.help.page import read_page
from interface_snapshot.surface.formats.help.plain_text import unstyled
from interface_snapshot.surface.model import Command
from interface_snapshot.surface.tree import paths_above

__all__ = ["TIMED_OUT", "NoHelp", "Page", "crawl"]

_SMALLEST_BATCH = 256
_MOST_BATCHES = 12  # Each starts the program anew, and is one step of progress.


class NoHelp(CaptureError):
    """The program shows neither a parser nor usable help."""


def crawl(
    name: str,
    fetch: Fetch,
    *,
    exclude: Sequence[str] = (),
    progress: Progress = lambda _: None,
    wanted: Callable[[Words], bool] = lambda _: True,
) -> tuple[Command, ...]:
    """The program's commands, sorted by path.

    A command that `exclude` names is listed, but never asked. One whose words are not `wanted` is left out.
    """
    return _Crawler(name, fetch, exclude, progress, wanted).commands()


class _Crawler:
    def __init__(
        self, name: str, fetch: Fetch, exclude: Sequence[str], progress: Progress, wanted: Callable[[Words], bool]
    ) -> None:
        self.name = name
        self.fetch = fetch
        self.excluded = exclude
        self.progress = progress
        self.wanted = wanted
        self.found: dict[str, Command] = {}
        self.alias_paths: set[str] = set()
        self.prefixes: set[str] = set()  # Such as `acme db`, where only `acme db seed` may be a command.
        self.pages_read = 0

    def commands(self) -> tuple[Command, ...]:
        root = self._root()
        completer = Completer(self._ask)
        level = [root]
        while level:
            completer.complete(level)
            for visit in level:
                self._record(visit)
            candidates = [child for visit in level for child in self._candidates(visit)]
            self._check_limits(candidates)
            level = self._commands_among(candidates)
        self._drop_empty_prefixes()
        groups = {command.parent for command in self.found.values()}
        first, *others = (as_group(each) if path in groups else each for path, each in sorted(self.found.items()))
        if root.page and root.answer and not root.answer.described and not root.page.usable:
            first = replace(first, help_page="")
            if all(command.from_help for command in others):
                raise NoHelp(_no_help(root.answer))
        if first.from_help and not first.flags and not others:  # Nothing could be compared.
            raise NoHelp(_no_help(root.answer or Page("")))
        return (first, *others)

    def _drop_empty_prefixes(self) -> None:
        """A word that is no command by itself only stays as the first word of one."""
        real = [path for path in self.found if path not in self.prefixes]
        for path in self.prefixes.difference(*map(paths_above, real)):
            del self.found[path]

    def _root(self) -> Visit:
        root = Visit(self.name, Listed(self.name), None, [])
        root.first_answer = self._ask([root.arguments("--help")])[0]
        answers = {"--help": root.first_answer}
        page = read_page(root.first_answer.text, self.name)
        answered = root.first_answer.described or page.has_lists or (page.usable and root.first_answer.status == 0)
        if not answered and not root.first_answer.crashed:
            answers = {"help": self._ask([root.arguments("help")])[0], **answers}
        for style, answer in answers.items():
            page = read_page(answer.text, self.name)
            if answer.described or (page.usable and not answer.crashed):
                root.style, root.answer, root.page = style, answer, page
                return root
        if root.first_answer.words:  # A program with no help of its own may still have a parser for each command.
            root.answer, root.page = root.first_answer, read_page("")
            return root
        raise NoHelp(_no_help(root.first_answer))

    def _record(self, visit: Visit) -> None:
        for command in [implied_group(visit.path)] if visit.path in self.prefixes else _commands_of(visit):
            self.found[command.path] = command
            self.alias_paths.update(f"{command.parent} {alias}" for alias in command.aliases)
        visit.command = self.found[visit.path]

    def _candidates(self, visit: Visit) -> list[Visit]:
        """One visit for each word that may follow the command."""
        if visit.parent and visit.listed.name == "help":  # It lists the commands that it explains.
            return []
        mentions = list(visit.further)
        if visit.page and visit.answer:
            mentions += visit.page.commands
            mentions += map(Listed, visit.answer.words)
        mentions.sort(key=lambda listed: (not listed.certain, listed.hidden, bool(listed.then)))
        styles = styles_below(visit)
        children: dict[str, Visit] = {}
        aliases = {alias for listed in mentions if listed.certain for alias in listed.aliases}
        for listed in mentions:
            parent = _parent_of(listed, visit)
            path = f"{parent.path} {listed.name}"
            is_alias = path in self.alias_paths or (listed.name in aliases and not listed.certain)
            if is_alias or path in self.found or not self.wanted((*parent.words, listed.name)):
                continue
            if is_excluded(path, self.excluded):  # Its path shows that the policy's entry names something.
                self.found[path] = command_from_listing(path, listed)
                continue
            child = children.setdefault(path, Visit(path, listed, parent, list(styles)))
            if listed.then:
                child.further.append(Listed(listed.then[0], summary=listed.summary, then=listed.then[1:]))
        return list(children.values())

    def _commands_among(self, candidates: Sequence[Visit]) -> list[Visit]:
        self._find_own_pages(candidates)
        candidates = _without_aliases(candidates)
        with_pages = {visit.parent for visit in candidates if visit.page}
        doubtful = [visit for visit in candidates if visit.listed.certain and not visit.page]
        controls = self._controls(doubtful)
        listed_only = {
            visit
            for visit in doubtful
            if exists_without_page(visit, controls[visit.parent], visit.parent in with_pages)
        }
        listed_only |= among_commands(candidates)
        self.prefixes.update(visit.path for visit in doubtful if visit.further and visit not in listed_only)
        return [visit for visit in candidates if visit.page or visit in listed_only or visit.path in self.prefixes]

    def _find_own_pages(self, candidates: Sequence[Visit]) -> None:
        """Where a subcommand's page serves all the words below it, one of those tries the other ways to ask."""
        waiting = self._try_next_style(candidates)
        served = [visit for visit in waiting if _got_parents_page(visit)]
        scouts = {visit.parent: visit for visit in reversed(served)}
        spared = set(served) - set(scouts.values())
        self._try_other_styles([visit for visit in waiting if visit not in spared])
        self._try_other_styles([visit for visit in served if visit in spared and scouts[visit.parent].page])

    def _try_other_styles(self, visits: Sequence[Visit]) -> None:
        while visits:
            visits = self._try_next_style(visits)

    def _try_next_style(self, visits: Sequence[Visit]) -> list[Visit]:
        """Ask each for its page. Returns those for which another way of asking may do better."""
        answers = self._ask([visit.arguments(visit.styles[0]) for visit in visits])
        for visit, answer in zip(visits, answers, strict=True):
            style = visit.styles.pop(0)
            visit.first_answer = visit.first_answer or answer
            page = read_page(answer.text, visit.path)
            is_own = is_own_page(visit, answer, page)
            if is_own:
                visit.style, visit.answer, visit.page = style, answer, page
            # A refusal may show the usage line, while another way of asking shows the flags too.
            is_whole = is_own and (answer.status == 0 or page.has_lists or bool(answer.described))
            if is_whole or not worth_asking_again(visit, answer):
                visit.styles.clear()
        return [visit for visit in visits if visit.styles]

    def _controls(self, visits: Sequence[Visit]) -> dict[Visit | None, Page]:
        """For each parent, the answer to a word that is no command."""
        parents = list(dict.fromkeys(visit.parent for visit in visits if visit.parent))
        unknown = [Visit(f"{parent.path} {NO_COMMAND}", Listed(NO_COMMAND), parent, []) for parent in parents]
        arguments = [visit.arguments(styles_below(parent)[0]) for visit, parent in zip(unknown, parents, strict=True)]
        return dict(zip(parents, self._ask(arguments), strict=True))

    def _ask(self, arguments: Sequence[tuple[str, ...]]) -> list[Page]:
        answers: list[Page] = []
        size = max(_SMALLEST_BATCH, len(arguments) // _MOST_BATCHES)
        for start in range(0, len(arguments), size):
            batch = arguments[start : start + size]
            total = self.pages_read + len(arguments) - start
            self.progress(f"Reading the help of {self.name}: page {self.pages_read + 1:,} of {total:,}")
            answers += self.fetch(batch)
            self.pages_read += len(batch)
        return answers

    def _check_limits(self, candidates: Sequence[Visit]) -> None:
        fix = "Leave out some subtrees with `exclude` in the policy's [[cli]] table."
        if len(self.found) + len(candidates) > limits.COMMANDS:
            raise LimitError(
                f"The help of {self.name} lists more than the limit of {limits.COMMANDS:,} commands. {fix}"
            )
        for visit in candidates:
            if visit.path.count(" ") >= limits.COMMAND_LEVELS:
                raise LimitError(f"{visit.path!r} is deeper than the limit of {limits.COMMAND_LEVELS} levels. {fix}")


def _got_parents_page(visit: Visit) -> bool:
    parent = visit.parent
    return bool(parent and parent.parent and visit.first_answer == parent.answer)


def _without_aliases(visits: Sequence[Visit]) -> list[Visit]:
    """Each word that only shows a sibling's page becomes an alias of that."""
    kept = []
    for visit in visits:
        if target := alias_target(visit, visits):
            target.listed = target.listed._replace(aliases=(*target.listed.aliases, visit.listed.name))
        else:
            kept.append(visit)
    return kept


def _parent_of(listed: Listed, visit: Visit) -> Visit:
    """The command that a listed word follows. The page of `acme org` lists `org:list`, which follows `acme`."""
    topic = visit.listed.name
    return visit.parent if visit.parent and listed.name.startswith(f"{topic}:") else visit


def _commands_of(visit: Visit) -> Sequence[Command]:
    if visit.page is None or visit.answer is None:
        command = command_from_listing(visit.path, visit.listed)
        fails = visit.first_answer is not None and visit.first_answer.crashed
        return [replace(command, help_page="crashes") if fails else command]
    if not visit.answer.described:
        parent = visit.parent.command if visit.parent else None
        return [replace(command_from_page(visit.path, visit.page, visit.listed, parent), unread=visit.unread)]
    own, *below = visit.answer.described
    aliases = tuple(sorted({*own.aliases, *visit.listed.aliases} - {visit.listed.name}))
    summary = own.summary or visit.listed.summary
    command = replace(own, path=visit.path, aliases=aliases, summary=summary, help_page="works")
    command = with_declared_flags(labelled(command, visit.listed.summary), visit.page)
    return [command, *(replace(other, path=visit.path + other.path.removeprefix(own.path)) for other in below)]


def _no_help(answer: Page) -> str:
    lines = [line for line in unstyled(answer.text).splitlines() if line.strip() and not line.startswith("Traceback")]
    said = "\n".join(lines[-12:])[-2000:]
    if answer.status == 0:
        cause = "`--help` and `help` declare no flag and no command"
    else:
        cause = f"`--help` ended with status {answer.status}"
    return f"it shows neither a parser nor usable help: {cause}.\n{said}".strip()
