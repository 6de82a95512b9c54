"""The lab's own cells, run on untidy files with only the lines that name the table changed."""

import io

import numpy as np
import pandas as pd
import pytest
from course import code_cells, lesson_numbered, run_cell

import scdlib as scd
from scdlib.figures.explorers import lab
from scdlib.tables import examples

SOURCES = [cell.source for cell in code_cells(lesson_numbered("09"))]


def cell_with(text):
    return next(k for k, source in enumerate(SOURCES) if text in source)


FIRST, TRAINING, EXERCISES = map(cell_with, ["read_csv(", "def pipeline", "scd.check("])


def run(file, until=TRAINING, reading="", **changes):
    """Part 2, with `reading` added to read_csv and the reader's own values for its names."""
    changes = {"label": "kind", "numbers": ["beak", "mass"], "categories": ["shore"]} | changes
    changes["file"] = io.StringIO(file) if isinstance(file, str) else file
    names = {"np": np, "scd": scd, "lab": lab, "mine": changes}
    for source in SOURCES[FIRST:until]:
        for name in changes:
            source = source.replace(f"\n{name} = ", f"\n{name} = mine[{name!r}]  # ")
        run_cell(source.replace("**safe)", f"**safe, {reading})"), names)
    return names


@pytest.fixture
def birds():
    """Sixty rows in three well-separated classes, with columns of very different sizes."""
    rng, kind = np.random.default_rng(0), np.repeat([0, 1, 2], 20)
    return pd.DataFrame(
        {
            "beak": (kind + rng.normal(0, 0.1, 60)).round(2),
            "mass": rng.normal(1200, 300, 60).round(),
            "shore": rng.choice(["north", "south"], 60),
            "kind": np.array(["auk", "gull", "tern"])[kind],
        }
    )


def csv(table, **options):
    return table.to_csv(index=False, **options)


def with_cell(table, column, value, row=3):
    changed = table.astype({column: object})
    changed.loc[row, column] = value
    return changed


def assert_reads_as(names, table):
    pd.testing.assert_frame_equal(names["X"].assign(kind=names["y"]), table)


def test_an_untidy_table_goes_from_file_to_final_test(birds):
    untidy = with_cell(birds, "mass", "?").assign(ring=np.arange(60) // 1.1, constant=1, empty=None)
    names = run(csv(untidy), EXERCISES, numbers=["beak", "mass", "constant"])
    assert list(names["X"]) == ["beak", "mass", "constant", "shore"]
    assert list(names["ours"]) == list(names["guesses"]) == list(names["y_test"])

    # The scaler learns from the training rows alone.
    scaler = names["search"].best_estimator_["prepare"].named_transformers_["standardscaler"]
    assert scaler.mean_[1] == pytest.approx(birds["mass"][names["X_train"].index].mean())


def test_a_class_that_is_never_predicted_keeps_its_column(birds):
    names = run(birds.to_csv(index=False), until=(final := cell_with("pd.crosstab")))
    names["search"].predict = lambda X: np.full(len(X), names["search"].classes_[-1])
    counts = run_cell(SOURCES[final], names)
    assert list(counts.index) == list(counts.columns) and len(counts) == 3
    assert np.trace(counts) == np.sum(names["y_test"] == counts.index[-1])


def test_a_table_with_no_header_and_two_numbered_classes(birds):
    table = birds.assign(kind=(birds["kind"] == "auk") * 2 + 2)
    options = {"label": 3, "numbers": range(2), "categories": []}
    names = run(csv(table, header=False), EXERCISES, "header=None", **options)
    assert list(names["ours"]) == list(names["y_test"]) and set(names["y"]) == {"2", "4"}


@pytest.mark.parametrize("column", ["mass", "shore", "kind"])
@pytest.mark.parametrize("gap", ["?", " ?", "", " ", "NA", "#N/A"])
def test_a_gap_costs_one_row_and_nothing_else(birds, column, gap):
    assert_reads_as(run(csv(with_cell(birds, column, gap))), birds.drop(index=3))


@pytest.mark.parametrize(
    "spoil",
    [
        lambda text: text.replace("gull", " GULL ", 5).replace("north", "North\xa0", 5),
        lambda text: text + ",,,\n" * 70,
        lambda text: text.replace("\n", ",\n").replace("kind,", "kind"),
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    ],
    ids=["case and spaces", "empty rows", "rows end with a comma", "saved on Windows"],
)
def test_the_way_a_file_is_written_changes_nothing(birds, spoil):
    assert_reads_as(run(spoil(csv(birds))), birds)


def test_an_accent_is_one_letter_however_it_is_stored(birds):
    text = csv(birds).replace("tern", "te\u0301rn", 10).replace("tern", "t\u00e9rn")
    assert run(text)["y"].nunique() == 3


@pytest.mark.parametrize("name", ["None", "null", "nan"])
def test_a_class_may_be_called_none(birds, name):
    assert (run(csv(birds).replace("auk", name))["y"] == name.lower()).sum() == 20


def test_a_class_too_small_to_test_is_named_and_left_out(birds, capsys):
    X, y = examples(with_cell(birds, "kind", "dodo"), "kind", "beak")
    assert len(X) == 59 and "['dodo']" in capsys.readouterr().out


def test_no_row_is_on_both_sides_of_any_split(birds):
    repeated = pd.concat([birds, birds[::2], birds[::3].assign(kind="auk")])
    names = run(csv(repeated.assign(id=range(len(repeated)))))
    splits = [(names["X_train"], names["X_test"])]
    splits += [(names["X_train"].iloc[a], names["X_train"].iloc[b]) for a, b in names["folds"]]
    assert all(train.merge(test).empty for train, test in splits)
    assert len(names["X_train"]) + len(names["X_test"]) == len(repeated)


@pytest.mark.parametrize("odd", ["1,200", "39.1 mm", "missing", "inf", "-", "£5"])
def test_a_value_that_is_no_number_is_named_with_its_column_and_the_remedy(birds, odd):
    with pytest.raises(ValueError, match=f"'mass' holds '{odd}'.*thousands"):
        run(csv(with_cell(birds, "mass", odd)))


def test_thousands_are_never_taken_for_decimals(birds):
    rents = birds.assign(mass=[f"{mass:,.0f}".replace(",", ".") for mass in birds["mass"]])
    text = csv(rents, sep=";", decimal=",")
    with pytest.raises(ValueError, match="'beak' holds.*decimal"):
        run(text, reading='sep=";"')
    with pytest.raises(ValueError, match=r"'mass' holds '1\.\d{3}'.*thousands"):
        run(text, reading='sep=";", decimal=","')
    assert_reads_as(run(text, reading='sep=";", decimal=",", thousands="."'), birds)


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"label": "Kind"}, "no column 'Kind'.*'kind'"),
        ({"reading": 'sep=";"'}, "set sep"),
        ({"label": "beak", "numbers": ["mass"]}, "two or more classes.*'beak' has"),
        ({"categories": ["kind"]}, "other than the label"),
        ({"numbers": [], "categories": []}, "one or more columns"),
        ({"numbers": []}, "8 different rows"),
        ({"numbers": ["shore"], "categories": []}, "'shore' holds.*categories"),
    ],
)
def test_a_wrong_name_is_explained(birds, changes, words):
    with pytest.raises(ValueError, match=words):
        run(csv(birds), **changes)


def test_a_huge_table_is_refused_at_once(birds):
    with pytest.raises(ValueError, match="12,000 rows are too many"):
        run(csv(pd.concat([birds] * 200)))
