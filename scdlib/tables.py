"""From a reader's table to examples for a classifier, in the columns that the reader names."""

import unicodedata
from collections.abc import Hashable, Iterable
from typing import Any

import numpy as np
import pandas as pd

from scdlib import checks

MOST_ROWS = 10_000
SMALLEST_CLASS = 8  # enough for a test, and for five parts of the rest
REMEDIES = (
    'In read_csv, set decimal="," for 2,5, thousands="," for 1,200, or decimal="," and '
    'thousands="." for 1.200,5. Add the mark of a gap to na_values, remove units from the file, '
    "and list a column of words in `categories`."
)


def examples(
    table: pd.DataFrame, label: Hashable, numbers: Iterable, categories: Iterable = ()
) -> tuple[pd.DataFrame, pd.Series]:
    """The named columns X and the labels y. It says so if it leaves out gaps or tiny classes."""
    numbers, categories = listed(numbers), listed(categories)
    check_names(table, label, numbers + categories)
    if table.empty:
        raise ValueError("The table has a row of names, and no other rows.")
    if len(table) > MOST_ROWS:
        raise ValueError(f"{len(table):,} rows are too many. Use table.sample({MOST_ROWS}).")
    rows = pd.DataFrame(
        {str(name): as_numbers(table[name]) for name in numbers}
        | {str(name): table[name].map(as_word, na_action="ignore") for name in [*categories, label]}
    ).dropna(how="all")
    gaps, label = rows.isna().sum(), str(label)
    rows = rows.dropna()
    sizes = rows.drop_duplicates()[label].value_counts()
    rare = rows[label].map(sizes) < SMALLEST_CLASS
    if gaps.any():
        print("Rows with gaps are left out. Gaps in each column:", gaps[gaps > 0].to_dict())
    if rows[label][~rare].nunique() < 2 or rare.mean() > 0.1:
        raise ValueError(
            f"We need two or more classes, each with {SMALLEST_CLASS} different rows that have no "
            f"gaps. Column {label!r} has {len(sizes)}, the largest being {sizes.head().to_dict()}."
        )
    if rare.any():
        print("Classes too small to test are left out:", sorted(set(rows[label][rare])))
    rows = rows[~rare]
    for name in map(str, [label, *categories]):  # so that a misspelt word can be seen
        print(f"{name}:", rows[name].value_counts().head(20).sort_index().to_dict())
    return rows.drop(columns=label), rows[label]


def listed(names: Any) -> list:
    return list(names) if pd.api.types.is_list_like(names) else [names]


def check_names(table: pd.DataFrame, label: Hashable, used: list) -> None:
    for name in [label, *used]:
        if name not in table.columns:
            raise ValueError(
                f"There is no column {name!r}. The columns are {list(table.columns)}. If those "
                "look wrong, set sep, skiprows or header in read_csv."
            )
    if not used or len({label, *used}) <= len(used):
        accepts = "one or more columns other than the label, each named once"
        raise checks.refuse("numbers and categories", accepts, used)


def as_numbers(column: pd.Series) -> pd.Series:
    if pd.api.types.is_numeric_dtype(column) and not np.isinf(column).any():
        return column.astype(float)
    odd = max(column.dropna().astype(str), key=oddness)
    raise ValueError(f"Column '{column.name}' holds {odd!r}, which is not a number. {REMEDIES}")


def oddness(text: str) -> tuple[bool, int]:
    """One bad value turns a whole column into text. This ranks that value first, to show it."""
    bare = text.strip().lstrip("+-")
    return not bare.replace(",", "").replace(".", "").isdigit(), 2 * text.count(",") + ("." in text)


def as_word(value: Any) -> str | None:
    """Values that differ only in case, spaces or how an accent is stored are the same word."""
    text = f"{value:.15g}" if isinstance(value, float) else str(value)
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split()) or None
