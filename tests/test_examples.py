"""Targets from a user's CSV."""

import numpy as np
import pytest

import regretlab as rl

CLEAN = "a,b,label\n3,4,yes\n-0.5,0,no\n0,2,yes\n"


def setting(tmp_path, content, **options):
    file = tmp_path / "data.csv"
    file.write_bytes(content if isinstance(content, bytes) else content.encode())
    targets = {"name": "csv", "file": str(file)} | options
    return rl.setting(learner="explore-exploit", loss="ramp", targets=targets, horizon=9)


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", ", ").replace("0, 2, yes", '0, "2", YES '),
        "My data\n\n" + CLEAN + ",,\n\n",
        CLEAN.replace("\n", ",\n"),
        "Label,a,b\n1,3,4\n0,-.5,0\n1.0,0,2e0\n",
    ],
)
def test_a_target_is_the_label_times_the_unit_features(tmp_path, content):
    s = setting(tmp_path, content)
    assert s.vectors == pytest.approx(np.array([[0.6, 0.8], [1, 0], [0, 1]]))
    assert (s.d, s.target_runs.index.tolist()) == (2, [0, 1, 2] * 3)


@pytest.mark.parametrize(
    "content, message",
    [
        (CLEAN + "1,,no\n", "row 5, column 'b': the value is missing"),
        (CLEAN + "1,NaN,no\n", "row 5, column 'b': the value is missing"),
        (CLEAN + "1,2\n", "row 5, column 'label': the value is missing"),
        (CLEAN + "0,0,no\n", "row 5: every feature column is zero"),
        (CLEAN + "tall,1,no\n", "row 5, column 'a': 'tall' is not a number"),
        (CLEAN + "1,1,maybe\n", "row 5, column 'label': 'maybe' is a third label"),
        (CLEAN + "1,5,2,no\n", "row 5: more columns than the header"),
        (CLEAN.replace("label", "labels"), "did you mean 'labels'"),
        (CLEAN.replace("a,b", "a,a"), "two columns are named 'a'"),
        (CLEAN.replace("a,b", ",b"), "column 1 has no name"),
        (CLEAN.replace("no", "yes"), "two labels"),
        (CLEAN + '1,2,"no\n1,3,no\n', "row 5: check its quotes"),
        (CLEAN.encode("utf-16"), "not UTF-8"),
    ],
)
def test_a_bad_file_is_refused_with_its_row_and_column(tmp_path, content, message):
    with pytest.raises(rl.InputError, match=message):
        setting(tmp_path, content)


def test_the_contents_and_not_the_path_identify_a_file(tmp_path):
    (tmp_path / "moved").mkdir()
    first = setting(tmp_path, CLEAN).cell.spec
    assert setting(tmp_path / "moved", CLEAN).cell.spec == first
    assert setting(tmp_path, CLEAN.replace("3", "5")).cell.spec != first


def test_features_can_be_chosen_and_standardised(tmp_path):
    s = setting(tmp_path, "id,a,label\nx,1,+\ny,3,-\n", features=["a"], standardise=True)
    assert s.vectors.tolist() == [[1], [1]]
