"""The base of every struct in a snapshot."""

from msgspec import Struct


class Part(Struct, frozen=True, gc=False, omit_defaults=True, forbid_unknown_fields=True):
    pass
