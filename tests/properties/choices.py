"""Random decisions that are recorded, so that a failing case can be made again with fewer and smaller ones.

A generator that takes all its decisions from `Choices` can be shrunk without knowing it: whatever the record is
changed to, the generator still makes a valid case. Its first option must always be the simplest.
"""

from copy import deepcopy
from dataclasses import dataclass, field


@dataclass
class Record:
    kind: str = ""
    draws: list = field(default_factory=list)
    parts: list = field(default_factory=list)

    def walk(self):
        yield self
        for part in self.parts:
            yield from part.walk()


class Choices:
    """Replays a record. Where that ends it draws from `random`, or without one takes the simplest option."""

    def __init__(self, record, random=None):
        self._record, self._random = record, random
        self._draws = self._parts = 0

    def pick(self, options):
        return options[self._draw(lambda: self._random.randrange(len(options))) % len(options)]

    def chance(self, probability):
        return bool(self._draw(lambda: int(self._random.random() < probability)))

    def part(self, kind):
        """Return the choices for one part of the case, which can be shrunk without disturbing the others."""
        if self._parts == len(self._record.parts):
            self._record.parts.append(Record(kind))
        self._parts += 1
        return Choices(self._record.parts[self._parts - 1], self._random)

    def _draw(self, fresh):
        if self._draws == len(self._record.draws):
            self._record.draws.append(fresh() if self._random else 0)
        self._draws += 1
        return self._record.draws[self._draws - 1]


def shrink(record, generate, fails):
    """Return a case that still fails, and that no single simplification of its record makes shorter."""
    best, tried, place = generate(Choices(record)), set(), 0
    is_improved = False
    while True:
        if place >= len(nodes := list(record.walk())):
            if not is_improved:
                return best
            place, is_improved = 0, False
            continue
        for draws, parts in _simpler(nodes[place]):
            candidate = deepcopy(record)
            node = list(candidate.walk())[place]
            node.draws, node.parts = list(draws), deepcopy(parts)
            case = generate(Choices(candidate))
            if len(str(case)) < len(str(best)) and str(case) not in tried:
                tried.add(str(case))
                if fails(case):
                    record, best, is_improved = candidate, case, True
                    break
        else:
            place += 1


def _simpler(node):
    yield [], []
    yield from ((inner.draws, inner.parts) for inner in node.walk() if inner is not node and inner.kind == node.kind)
    for place in (place for place, draw in enumerate(node.draws) if draw):
        yield [*node.draws[:place], 0, *node.draws[place + 1 :]], node.parts
