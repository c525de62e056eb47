"""Turn the operator's options into a service. These are the only paths and commands that it ever touches."""

import shlex
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple, Protocol

from interface_snapshot import limits
from interface_snapshot.compare.declaration import Severity
from interface_snapshot.errors import InputError
from interface_snapshot.files import read_file
from interface_snapshot.ledger.entries import FILES
from interface_snapshot.ledger.reading import Ledger, read_ledger
from interface_snapshot.schema.catalog import Catalog, read_catalog
from interface_snapshot.service.core import Service
from interface_snapshot.service.edition import Contents
from interface_snapshot.service.library import Library
from interface_snapshot.service.providers import Provider, Source
from interface_snapshot.service.watching import stamps, until_changed
from interface_snapshot.surface.formats.reader import SnapshotReader
from interface_snapshot.surface.tree import Surface

Parts = tuple[Surface, Catalog | None, Ledger, Mapping[str, Severity]]


class Options(NamedTuple):
    """Each mapping goes from a provider's name to a path, but `probe` from a probe's name to its command."""

    provider: Mapping[str, str] = {}
    previous: Mapping[str, str] = {}
    catalog: Mapping[str, str] = {}
    ledgers: Mapping[str, str] = {}
    documents: Mapping[str, str] = {}
    probe: Mapping[str, str] = {}
    enable: Sequence[str] = ()
    bind: str = ""


class Project(Protocol):
    """The CLIs of the repository in the current directory."""

    @property
    def names(self) -> Sequence[str]: ...

    def files(self) -> Iterable[str]: ...

    def refs(self) -> str: ...

    def watched(self) -> set[str]: ...

    def documents(self, name: str) -> Path: ...

    def capture(self, name: str, *, with_stable: bool) -> tuple[Parts, Parts | None]: ...


def open_service(options: Options, find_project: Callable[[], Project]) -> Service:
    project = None if options.provider else find_project()
    names = list(project.names if project else options.provider)
    _check_names(names, options)
    if project and (options.catalog or options.ledgers):
        raise InputError("--catalog and --ledgers go with --provider. The project's CLIs have their own, so drop them.")
    probes = _probes(options.probe, names)
    providers = []
    for name in _scope(names, options):
        source = _project_source(project, name, options) if project else _file_source(name, options)
        providers.append(Provider(name, source, _library(project, name, options), probes[name]))
    return Service(providers, bound=bool(options.bind))


def _check_names(names: Sequence[str], options: Options) -> None:
    for name in names:
        if ":" in name or len(name.split()) != 1:
            raise InputError(f"{name!r} cannot name a provider. Choose one word without a colon.")
    for option in ("previous", "catalog", "ledgers", "documents"):
        if unknown := getattr(options, option).keys() - names:
            raise InputError(f"--{option} names {min(unknown)}, which is no provider. Use one of: {', '.join(names)}.")


def _library(project: Project | None, name: str, options: Options) -> Library | None:
    if name in options.documents:
        return Library(Path(options.documents[name]))
    return Library(project.documents(name), optional=True) if project else None


def _scope(names: Sequence[str], options: Options) -> list[str]:
    enabled = [name for name in names if not options.enable or name in options.enable]
    if not enabled:
        raise InputError(f"--enable leaves no provider. Use one of: {', '.join(names)}.")
    if options.bind and options.bind not in enabled:
        raise InputError(f"--bind names {options.bind}, which is not in scope. Use one of: {', '.join(enabled)}.")
    return [options.bind] if options.bind else enabled


def _probes(given: Mapping[str, str], names: Sequence[str]) -> dict[str, dict[str, list[str]]]:
    probes: dict[str, dict[str, list[str]]] = {name: {} for name in names}
    for label, command in given.items():
        owner, _, environment = label.rpartition("::")
        if not owner and len(names) == 1:
            owner = names[0]
        if owner not in probes:
            raise InputError(f"--probe {label} needs its provider in front, as in {names[0]}::{environment}.")
        try:
            program, *words = shlex.split(command)
        except ValueError:
            raise InputError(f"--probe {label} has no complete command. Write one, and close its quotes.") from None
        probes[owner][environment] = [program, *words]
    return probes


def _file_source(name: str, options: Options) -> Source:
    snapshot = options.provider[name]
    previous = options.previous.get(name)
    catalog = options.catalog.get(name)
    folder = options.ledgers.get(name)
    ledgers = {file: Path(folder, Path(file).name) for file in FILES} if folder else {}

    def load() -> tuple[Contents, Contents | None]:
        present = {file: path for file, path in ledgers.items() if path.exists()}
        if ledgers and not present:
            raise InputError(f"{folder} holds no ledger, such as {Path(FILES[0]).name}. Correct --ledgers.")
        ledger = read_ledger({file: (read_file(at, limits.LEDGER_BYTES), str(at)) for file, at in present.items()})
        tools = read_catalog(read_file(Path(catalog), limits.SNAPSHOT_BYTES), catalog) if catalog else None
        reader = SnapshotReader()
        current = Contents(_read_surface(reader, snapshot), tools, ledger)
        baseline = Contents(_read_surface(reader, previous)) if previous else None
        return current, baseline

    watched = [*filter(None, (snapshot, previous, catalog)), *map(str, ledgers.values())]
    return Source(lambda: stamps(watched), load)


def _project_source(project: Project, name: str, options: Options) -> Source:
    previous = options.previous.get(name, "")

    def load() -> tuple[Contents, Contents | None]:
        current, stable = project.capture(name, with_stable=not previous)
        if previous:
            return Contents(*current), Contents(_read_surface(SnapshotReader(), previous))
        baseline = Contents(*stable) if stable else None
        return Contents(*current), baseline

    state = until_changed(lambda: (stamps(project.files()), project.refs()), project.watched)
    return Source(lambda: (state(), stamps([previous])), load)


def _read_surface(reader: SnapshotReader, path: str) -> Surface:
    return Surface(reader.read(read_file(Path(path), limits.SNAPSHOT_BYTES), path))
