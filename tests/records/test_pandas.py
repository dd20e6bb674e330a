import io

import pytest

from anonymizer import Anonymizer
from anonymizer.core.errors import AnonymizerError
from anonymizer.integrations.pandas import anonymize_frame


@pytest.fixture
def pd(package):
    return package("pandas")


def test_a_frame_comes_out_as_its_csv_does(pd, rewrite, samples):
    data = (samples / "visits.csv").read_bytes()
    frame = pd.read_csv(io.BytesIO(data), parse_dates=["DOB"])
    before = frame.copy()
    new = anonymize_frame(frame, Anonymizer(models=["none"]))
    assert new.to_dict() == pd.read_csv(io.BytesIO(rewrite("t.csv", data).data)).to_dict()
    assert frame.equals(before) and new["amount"].dtype == frame["amount"].dtype
    assert new.attrs["anonymizer"]["fields"]["zip"] == "hidden as ADDRESS"


def test_index_headers_categories_and_gaps(pd):
    frame = pd.DataFrame(
        {
            "zip": [60614.0, None],
            "jo@example.org": pd.Categorical(["open", "open"], ["open", "Okafor"]),
            "surname": pd.Categorical(["Park", None]),
        },
        index=pd.RangeIndex(4417023, 4417025, name="mrn"),
    )
    frame.attrs["owner"] = "Okafor"
    new = anonymize_frame(frame, Anonymizer(models=["none"]))
    assert list(new.columns) == ["zip", "[EMAIL_ADDRESS_1]", "surname"] and new.index.name == "mrn"
    assert new.isna().to_numpy().tolist() == frame.isna().to_numpy().tolist()
    shown = f"{new.to_csv()} {new.attrs} {[repr(kind) for kind in new.dtypes]}"
    assert not [value for value in ("60614", "jo@", "Okafor", "Park", "441702") if value in shown]


def test_dates_shift_by_subject_and_keep_their_type(pd):
    frame = pd.DataFrame(
        {"who": ["a", "a"], "seen": pd.to_datetime(["2024-03-04 09:15", "2024-03-14 10:00"])}
    )
    with pytest.warns(UserWarning, match="no key"):
        new = anonymize_frame(frame, Anonymizer(models=["none"], mode="surrogate"), subject_field="who")
    assert new["seen"].dtype == frame["seen"].dtype
    (shift,) = set(new["seen"] - frame["seen"])
    assert shift.days


def test_fields(pd):
    frame, anonymizer = pd.DataFrame({"zip": ["60614"], "surname": ["Park"]}), Anonymizer(models=["none"])
    assert anonymize_frame(frame, anonymizer, fields=["zip"]).iloc[0].tolist() == ["[ADDRESS_1]", "Park"]
    with pytest.raises(AnonymizerError, match="no column note"):
        anonymize_frame(frame, anonymizer, fields=["note"])
