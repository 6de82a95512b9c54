"""A progress bar that stays silent, and costs nothing, unless a run is long."""

import time
from collections.abc import Iterable, Iterator

QUIET_SECONDS = 3.0


def progress[Item](items: Iterable[Item], unit: str, total: int | None = None) -> Iterator[Item]:
    """Yield the items. After a few seconds a bar counts them, and it removes itself at the end."""
    items, deadline = iter(items), time.monotonic() + QUIET_SECONDS
    for done, item in enumerate(items, 1):
        yield item
        if time.monotonic() > deadline:
            from tqdm import tqdm

            yield from tqdm(items, unit=f" {unit}", total=total, initial=done, leave=False)
