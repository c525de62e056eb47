"""How click, typer, optparse and pflag read words: left to right, with the positionals shared out at the end."""

from collections import deque
from collections.abc import Sequence

from interface_snapshot.surface.binding.level import Level, Word, normalize
from interface_snapshot.surface.model import Flag


def scan(level: Level, words: Sequence[Word]) -> list[Word]:
    """Bind the command's own flags and positionals, and return the words that are left."""
    return _share_out(level, _Scanner(level, words).operands())


class _Scanner:
    def __init__(self, level: Level, words: Sequence[Word]) -> None:
        self.level = level
        self.settings = level.settings
        self.queue = deque(words)
        self.kept: list[Word] = []

    def operands(self) -> list[Word]:
        while self.queue:
            word = self.queue.popleft()
            if word.text == "--":
                break
            if self._looks_like_flag(word.text):
                self._flag(word)
                continue
            self.kept.append(word)
            if not self.settings.interspersed:
                break
        return [*self.kept, *self.queue]

    def _looks_like_flag(self, text: str) -> bool:
        return len(text) > 1 and text[0] in self.settings.prefix_chars

    def _flag(self, word: Word) -> None:
        name, equals, attached = word.text.partition("=")
        name, options = normalize(name, self.settings), self.level.options
        doubled = word.text[0] == word.text[1]
        if doubled and name not in options and self.settings.abbreviations:
            matches = [spelling for spelling in options if spelling.startswith(name)]
            if len(matches) > 1:
                self.level.refuse("ambiguous_flag", name)
                return
            name = matches[0] if matches else name
        if len(name) > 2 and name in options:
            self._take(options[name], name, word.position, attached if equals else None)
        elif doubled:
            self._unknown(word, name)
        else:
            self._cluster(word)

    def _cluster(self, word: Word) -> None:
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
            self.kept.append(word)
        else:
            self.level.refuse("unknown_flag", name)

    def _take(self, flag: Flag, spelling: str, position: int, attached: str | None) -> None:
        if flag.arity == "0":
            if attached is not None and not self.settings.switch_values:
                self.level.refuse("unexpected_value", spelling)
            self.level.give(flag, [] if attached is None else [attached], position, spelling)
            return
        if attached is not None:
            self.queue.appendleft(Word(position, attached))
        count = int(flag.arity) if flag.arity.isdigit() else self._open_count(flag.arity)
        if count > len(self.queue) or (flag.arity == "+" and not count):
            self.level.refuse("missing_value", spelling)
        values = [self.queue.popleft().text for _ in range(min(count, len(self.queue)))]
        self.level.give(flag, values, position, spelling)

    def _open_count(self, arity: str) -> int:
        if arity == "...":
            return len(self.queue)
        plain = next((i for i, word in enumerate(self.queue) if self._looks_like_flag(word.text)), len(self.queue))
        return min(plain, 1) if arity == "?" else plain


def _share_out(level: Level, operands: list[Word]) -> list[Word]:
    """Those before a variadic positional fill from the front, those after it from the back."""
    positionals = level.command.positionals
    shares: dict[int, list[Word]] = {}
    middle = next((index for index, positional in enumerate(positionals) if positional.variadic), len(positionals))
    for index in range(middle):
        count = int(positionals[index].arity)
        shares[index], operands = operands[:count], operands[count:]
    for index in reversed(range(middle + 1, len(positionals))):
        cut = max(len(operands) - (0 if positionals[index].variadic else int(positionals[index].arity)), 0)
        shares[index], operands = operands[cut:], operands[:cut]
    if middle < len(positionals):
        shares[middle], operands = operands, []
    for index, positional in enumerate(positionals):
        if share := shares[index]:
            if not positional.variadic and len(share) < int(positional.arity):
                level.refuse("missing_value", positional.key)
            level.give(positional, [word.text for word in share], share[0].position)
    return operands
