"""A progress bar that stays silent, and costs nothing, unless a run is long."""

import time
from collections.abc import Iterable, Iterator

QUIET_SECONDS = 3.0
LONGEST_COUNTED = 1.0  # for one item, so that a wait for the compiler brings no bar


def progress[Item](items: Iterable[Item], unit: str, total: int | None = None) -> Iterator[Item]:
    """Yield the items. After a few seconds a bar counts them, and it removes itself at the end."""
    items, spent, now = iter(items), 0.0, time.monotonic()
    for done, item in enumerate(items, 1):
        yield item
        before, now = now, time.monotonic()
        spent += min(now - before, LONGEST_COUNTED)
        if spent > QUIET_SECONDS:
            from tqdm import tqdm

            yield from tqdm(items, unit=f" {unit}", total=total, initial=done, leave=False)
