"""Read a line as getopt does: from left to right, with the positionals shared out at the end."""

from collections import deque
from collections.abc import Sequence

from interface_snapshot.surface.binding.level import Level, Word
from interface_snapshot.surface.binding.words import is_negative_number, normalize
from interface_snapshot.surface.model import Flag, Positional


def scan(level: Level, words: Sequence[Word]) -> list[Word]:
    """Bind the command's own flags and positionals, and return the words that are left."""
    operands = _Scanner(level, words).take_flags()
    positionals = level.command.positionals
    if level.settings.named_positionals:
        named = {use.parameter.slot for use in level.uses}
        positionals = tuple(positional for positional in positionals if positional.slot not in named)
    shares, left = _share_out(positionals, operands)
    for index, positional in enumerate(positionals):
        share = shares[index]
        if not share:
            continue
        if not positional.variadic and len(share) < int(positional.arity):
            level.refuse("missing_value", positional.key)
        level.give(positional, [word.text for word in share], share[0].position)
    return left


def first_variadic(positionals: Sequence[Positional]) -> int:
    """Its index, or the number of positionals if none is variadic."""
    return next((index for index, positional in enumerate(positionals) if positional.variadic), len(positionals))


def _share_out(positionals: Sequence[Positional], operands: list[Word]) -> tuple[dict[int, list[Word]], list[Word]]:
    """The words of each positional, by its index, and those that are left.

    Those before a variadic positional fill from the front, those after it from the back.
    """
    shares: dict[int, list[Word]] = {}
    middle = first_variadic(positionals)
    for index in range(middle):
        count = int(positionals[index].arity)
        shares[index], operands = operands[:count], operands[count:]
    for index in reversed(range(middle + 1, len(positionals))):
        count = 0 if positionals[index].variadic else int(positionals[index].arity)
        cut = max(len(operands) - count, 0)
        shares[index], operands = operands[cut:], operands[:cut]
    if middle < len(positionals):
        shares[middle], operands = operands, []
    return shares, operands


class _Scanner:
    def __init__(self, level: Level, words: Sequence[Word]) -> None:
        self.level = level
        self.settings = level.settings
        self.queue = deque(words)
        self.operands: list[Word] = []

    def take_flags(self) -> list[Word]:
        """Bind the flags, and return the other words."""
        while self.queue:
            word = self.queue.popleft()
            if word.text == "--":
                break
            if self._looks_like_flag(word.text):
                self._flag(word)
                continue
            self.operands.append(word)
            if not self.settings.interspersed:
                break
        return [*self.operands, *self.queue]

    def _looks_like_flag(self, text: str) -> bool:
        if len(text) < 2 or text[0] not in self.settings.prefix_chars:
            return False
        return not is_negative_number(text, self.settings) or text in self.level.options

    def _flag(self, word: Word) -> None:
        written, equals, attached = word.text.partition("=")
        name, options = normalize(written, self.settings), self.level.options
        may_be_cluster = self.settings.clusters and word.text[0] != word.text[1]
        if name not in options and self.settings.abbreviations and not may_be_cluster:
            matches = self.level.completions(name)
            if len(matches) > 1:
                self.level.refuse("ambiguous_flag", name)
                return
            if matches:
                name = matches[0]
        if name in options and (len(written) > 2 or not may_be_cluster):
            self._take(options[name], name, word.position, attached if equals else None)
        elif may_be_cluster:
            self._cluster(word)
        else:
            self._unknown(word, name)

    def _cluster(self, word: Word) -> None:
        """Short flags that are written together. The first that takes a value takes the rest of the word."""
        prefix, unknown = word.text[0], ""
        for index, letter in enumerate(word.text[1:], start=2):
            spelling, rest = normalize(prefix + letter, self.settings), word.text[index:]
            flag = self.level.options.get(spelling)
            if flag is None:
                unknown += letter
            elif self.settings.short_equals and rest.startswith("=") and len(rest) > 1:
                self._take(flag, spelling, word.position, rest[1:])
                break
            elif flag.arity == "0":
                self._take(flag, spelling, word.position, None)
            else:
                self._take(flag, spelling, word.position, rest or None)
                break
        if unknown:
            self._unknown(Word(word.position, prefix + unknown), prefix + unknown[0])

    def _unknown(self, word: Word, name: str) -> None:
        if self.settings.unknown_options:
            self.operands.append(word)
        else:
            self.level.refuse("unknown_flag", name)

    def _take(self, flag: Flag, spelling: str, position: int, attached: str | None) -> None:
        values = [] if attached is None else [attached]
        if flag.arity == "0":
            if values and not self.settings.switch_values and "arity" not in flag.unknown:
                self.level.refuse("unexpected_value", spelling)
        elif flag.arity != "?" or not self.settings.optional_values_attached:
            if attached and self.settings.dash_values and not flag.arity.isdigit():
                # The attached text is read as if it were the next word, so it may turn out to be a flag.
                self.queue.appendleft(Word(position, values.pop()))
            values += self._next_values(flag, already=len(values))
            if len(values) < _least(flag):
                self.level.refuse("missing_value", spelling)
        self.level.give(flag, values, position, spelling)

    def _next_values(self, flag: Flag, already: int) -> list[str]:
        """Take from the queue the words that the flag still wants."""
        if flag.arity.isdigit():
            wanted = int(flag.arity) - already
        elif flag.arity == "?":
            wanted = 1 - already
        else:
            wanted = len(self.queue)
        takes_any_word = flag.arity == "..." or (flag.arity.isdigit() and self.settings.dash_values)
        values: list[str] = []
        while self.queue and len(values) < wanted:
            if not takes_any_word and self._looks_like_flag(self.queue[0].text):
                break
            values.append(self.queue.popleft().text)
        return values


def _least(flag: Flag) -> int:
    """The fewest values that satisfy it."""
    if flag.arity.isdigit():
        return int(flag.arity)
    return 1 if flag.arity == "+" else 0
