"""One call's fixed view: its scope and revisions, the ids that it can resolve, and its `meta`."""

from collections.abc import Mapping, Sequence
from typing import Annotated, NamedTuple

from msgspec import UNSET, Meta, Struct, UnsetType

from interface_snapshot.cache import digest
from interface_snapshot.service.edition import Edition
from interface_snapshot.service.errors import Code, Json, QueryError, size_of, warning, within
from interface_snapshot.service.hints import command_hint
from interface_snapshot.service.providers import Provider, State
from interface_snapshot.surface.model import Command

Names = Annotated[list[str], Meta(min_length=1)]

_WARNINGS = 20


class Arguments(Struct, rename="camel", forbid_unknown_fields=True, kw_only=True):
    providers: Annotated[Names, Meta(description="Narrow the scope to these.")] | UnsetType = UNSET
    required_static_revision: str | UnsetType = UNSET
    required_static_revision_by_provider: dict[str, str] | UnsetType = UNSET


class Served(NamedTuple):
    """A provider as one call sees it."""

    provider: Provider
    state: State
    edition: Edition  # The one that answers.

    @property
    def role(self) -> str:
        return "current" if self.edition is self.state.current else "previous"

    @property
    def predecessor(self) -> Edition | None:
        return self.state.previous if self.role == "current" else None


class Call:
    def __init__(self, tool: str, providers: Mapping[str, Provider], arguments: Arguments, *, may_wait: bool) -> None:
        self.tool = tool
        self.budgets: Json = {}
        self.filter: Json = {}
        self.view: Json = {}
        self.truncated = self.partial = False
        self._warnings: list[Json] = []
        names = list(providers) if arguments.providers is UNSET else arguments.providers
        _check_scope(names, list(providers))
        in_scope = [name for name in providers if name in names]
        required = _required_revisions(arguments, in_scope)
        self.scope = {name: _serve(providers[name], required.get(name), may_wait) for name in in_scope}
        self._revisions = {name: served.edition.revision for name, served in self.scope.items()}
        self.composite = digest(self._revisions)
        for name, served in self.scope.items():
            if served.state.failure:
                self.warn("refresh_failed", f"{name} is served as it last loaded. {served.state.failure}")

    def warn(self, code: str, message: str) -> None:
        self._warnings.append(warning(code, message))

    def omit(self, reason: Json) -> None:
        """Something was left out, for the reason that this warning gives."""
        self._warnings.append(reason)
        self.partial = True

    def only(self) -> Served:
        """The one provider in scope."""
        if len(self.scope) > 1:
            raise _ambiguous("Name one in `providers`", list(self.scope))
        return next(iter(self.scope.values()))

    def narrow(self, text: str) -> tuple[list[Served], str]:
        """The providers that an id or prefix can mean, and the rest of it."""
        name, separator, rest = text.partition("::")
        if not separator or " " in name:
            return list(self.scope.values()), text
        _check_scope([name], list(self.scope))
        return [self.scope[name]], rest

    def locate(self, identity: str) -> tuple[Served, str]:
        """The one provider that an id means, and the rest of the id."""
        found, name = self.narrow(identity)
        if len(found) > 1:
            raise _ambiguous(f"Start the id with one, as in `{found[0].edition.id(name)}`", list(self.scope))
        return found[0], name

    def command(self, identity: str) -> tuple[Edition, Command]:
        served, path = self.locate(identity)
        edition = served.edition
        if command := edition.surface.resolve(path):
            return edition, command
        replacement = edition.label(edition.replacement(path, previous=served.predecessor))
        hint = f"Use {replacement}." if replacement else command_hint(edition, served.predecessor, path)
        raise QueryError(
            Code.NOT_FOUND,
            f"There is no command {edition.id(path)}. {hint or 'Find its id with search_commands.'}",
            **present(replacedBy=replacement),
        )

    def meta(self) -> Json:
        roles = {name: served.role for name, served in self.scope.items()}
        first = next(iter(roles))
        warnings = self._warnings
        if len(warnings) > _WARNINGS:
            rest = warning("more_warnings", f"{len(warnings) - _WARNINGS + 1} more. Ask for less to see them.")
            warnings = [*warnings[: _WARNINGS - 1], rest]
        meta = {
            "completeness": completeness(partial=self.partial, truncated=self.truncated),
            "scope": list(self.scope),
            "compositeStaticRevision": self.composite,
            "servedFrom": roles[first] if len(set(roles.values())) == 1 else "mixed",
            "warnings": warnings,
            "budgets": self.budgets,
        }
        if len(roles) == 1:
            meta["staticRevision"] = self._revisions[first]
        else:
            meta |= {"staticRevisionByProvider": self._revisions, "servedFromByProvider": roles}
        failed = any(served.state.failure for served in self.scope.values())
        return meta | present(refreshFailed=failed, filter=self.filter, view=self.view)

    def finish(self, result: Json) -> Json:
        result = result | {"meta": self.meta()}
        if "bytes" in self.budgets:
            within(size_of(result), self.budgets["bytes"], "Bytes in the result", "Ask for less in one call.")
        return result


def completeness(*, partial: bool, truncated: bool) -> str:
    if partial:
        return "partial"
    return "truncated" if truncated else "complete"


def present(**fields: object) -> Json:
    """The fields that are not empty."""
    return {key: value for key, value in fields.items() if value}


def _check_scope(names: Sequence[str], scope: list[str]) -> None:
    for name in names:
        if name not in scope:
            message = f"The provider {name!r} is outside the scope. Use one of: {', '.join(scope)}."
            raise QueryError(Code.SCOPE_DENIED, message, scope=scope)


def _ambiguous(fix: str, scope: list[str]) -> QueryError:
    return QueryError(Code.IDENTITY_AMBIGUOUS, f"Several providers are in scope. {fix}.", scope=scope)


def _required_revisions(arguments: Arguments, scope: list[str]) -> dict[str, str]:
    one = arguments.required_static_revision
    several = arguments.required_static_revision_by_provider
    if several is not UNSET:
        if one is not UNSET:
            message = "Give requiredStaticRevision or requiredStaticRevisionByProvider, not both."
            raise QueryError(Code.INPUT_INVALID, message)
        _check_scope(list(several), scope)
        return several
    if one is not UNSET and len(scope) > 1:
        raise _ambiguous("Name one in `providers`, or use requiredStaticRevisionByProvider", scope)
    return {} if one is UNSET else {scope[0]: one}


def _serve(provider: Provider, required: str | None, may_wait: bool) -> Served:
    state = provider.state(may_wait=may_wait)
    for edition in (state.current, state.previous):
        if edition and required in (None, edition.revision):
            return Served(provider, state, edition)
    raise QueryError(
        Code.REVISION_MISMATCH,
        f"{provider.name} has no revision {required!r}. Start again from one that list_providers gives.",
        **present(provider=provider.name, **revisions_of(state)),
    )


def revisions_of(state: State) -> Json:
    return present(current=state.current.revision, previous=state.previous and state.previous.revision)
