"""Randomness that survives reduction."""

from collections.abc import Iterator
from random import Random


class Steps:
    """Gives each step of a kernel its own generator, so that leaving one out keeps the others."""

    def __init__(self, seed: int, left_out: frozenset[str]) -> None:
        self.seed = seed
        self.left_out = left_out
        self.taken: list[str] = []

    def random(self, name: str) -> Random:
        return Random(f"{self.seed}/{name}")

    def keeps(self, name: str) -> bool:
        """For a step that needs no randomness."""
        return any(self.each(name, 1))

    def each(self, parent: str, count: int) -> Iterator[tuple[str, Random]]:
        for number in range(count):
            name = f"{parent}.{number}"
            if name not in self.left_out:
                self.taken.append(name)
                yield name, self.random(name)
