"""Turns a function's registers into values and phis."""

from .ir import Block, Expression


class Definitions:
    """Tell it each write and ask it for each read, block by block. Then call `place_phis`."""

    def __init__(self, blocks: list[Block]) -> None:
        self.parents: dict[Block, list[Block]] = {block: [] for block in blocks}
        for block in blocks:
            for target in dict.fromkeys(block.targets):
                self.parents[target].append(block)
        self.latest: dict[tuple[Block, str], str] = {}
        self.live_in: list[tuple[str, Block, Expression]] = []
        self.replacements: dict[str, str] = {}

    def write(self, block: Block, register: Expression, value: str) -> None:
        self.latest[block, register.detail] = value

    def read(self, block: Block, register: Expression) -> str:
        key = block, register.detail
        while key not in self.latest and len(self.parents[block]) == 1:
            block = self.parents[block][0]
            key = block, register.detail
        if key not in self.latest:
            if not self.parents[block]:
                raise ValueError(f"{register.detail} is read before it is written")
            self.latest[key] = f"%{register.detail}_{block.name}"
            self.live_in.append((self.latest[key], block, register))
        return self.latest[key]

    def resolve(self, value: str) -> str:
        """What stands for a value that `read` gave, now that needless phis are gone."""
        while value in self.replacements:
            value = self.replacements[value]
        return value

    def place_phis(self) -> dict[Block, list[list[str]]]:
        incoming = {}
        for name, block, register in self.live_in:  # grows as it goes
            incoming[name] = [self.read(parent, register) for parent in self.parents[block]]

        count = None
        while count != len(incoming):
            count = len(incoming)
            for name, values in list(incoming.items()):
                others = set(map(self.resolve, values)) - {name}
                if len(others) == 1:
                    self.replacements[name] = others.pop()
                    del incoming[name]

        phis: dict[Block, list[list[str]]] = {block: [] for block in self.parents}
        for name, block, register in self.live_in:
            if name in incoming:
                words = [name, "= OpPhi", f"%i{register.width}"]
                for value, parent in zip(incoming[name], self.parents[block], strict=True):
                    words += [value, "%" + parent.name]
                phis[block].append(words)
        return phis
