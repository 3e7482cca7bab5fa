"""GNU Radio crashes if Python collects a block that is in a flowgraph, and does not prevent it."""

_in_use: set["KeptAlive"] = set()


class KeptAlive:
    """A first base class for Python blocks. It holds a block from its making until it has run."""

    _has_stopped: bool

    def keep_alive(self) -> None:
        # Not in `stop` itself, which a flowgraph also calls when it is only locked.
        _in_use.difference_update(stopped_blocks())
        self._has_stopped = False
        _in_use.add(self)

    def start(self) -> bool:
        self._has_stopped = False
        _in_use.add(self)
        return True

    def stop(self) -> bool:
        self._has_stopped = True
        return True


def stopped_blocks() -> list[KeptAlive]:
    return [block for block in list(_in_use) if block._has_stopped]
