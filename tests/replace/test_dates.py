from datetime import date, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from anonymizer.replace.replacer import GUESSED_ORDER, ONE_SHIFT

SPELLINGS = [
    "%Y-%m-%d",
    "%m/%d/%Y",
    "%d%b%Y",
    "%B %d, %Y",
    "%A, %d %B %Y",
    "%Y%m%d",
    "%Y-%m-%dT08:15:00+01:00",
]
DATES = st.dates(date(1940, 1, 1), date(2030, 1, 1))


@given(st.lists(st.tuples(DATES, st.sampled_from(SPELLINGS)), min_size=2), st.text(), st.booleans())
def test_intervals_survive(fake, dates, subject, whole_weeks):
    shifts = set()
    for day, spelling in dates:
        new = fake("DATE_TIME", day.strftime(spelling), subject=subject, whole_weeks=whole_weeks)
        shifts.add((datetime.strptime(new, spelling).date() - day).days)
    (shift,) = shifts
    assert 0 < abs(shift) < 365
    assert shift % 7 == 0 or not whole_weeks


def test_subjects_get_their_own_shifts_and_never_zero(fake, rewrite):
    shifted = {fake("DATE_TIME", "2019-03-06", subject=str(n)) for n in range(1000)}
    assert len(shifted) == 104 and "2019-03-06" not in shifted
    assert rewrite(("DATE_TIME", "3/6/2019")).warnings == [ONE_SHIFT.message]
    assert rewrite(("DATE_TIME", "3/6/2019"), subject="a").warnings == []


# The tests' key moves dates on by 77 days.
@pytest.mark.parametrize(
    ("old", "new"),
    {
        "3/6": "5/22",
        "March 4th": "May 20th",
        "07MAY1961": "23JUL1961",
        "3/15/19": "5/31/19",
        "31.12.2019": "17.03.2020",
        "Sept. 14, 2019": "Nov. 30, 2019",
        "february 2019": "may 2019",
        "March 3-5, 2019": "May 19-21, 2019",
        "3 to 28 March": "19 May to 13 June",
        "the twenty-first of March": "the sixth of June",
        "Wed, 6 Mar 2019 10:00:00 +0100": "Wed, 22 May 2019 10:00:00 +0100",
        "20190306081500": "20190522081500",
        "3 de marzo de 2019": "19 de mayo de 2019",
        "marzo de 2019": "mayo de 2019",
        "1er décembre 2019": "16 février 2020",
        "3. März 2019": "19. Mai 2019",
    }.items(),
)
def test_spelling_is_kept(fake, old, new):
    assert fake("DATE_TIME", old) == new


@pytest.mark.parametrize(
    "value", ["2/30/2019", "Christmas 2019", "0/0/2019", "9999-12-31", "Mar-19", "13/14/15"]
)
def test_an_unreadable_date_becomes_a_tag(fake, value):
    assert fake("DATE_TIME", value) == "[DATE_TIME_1]"


@given(st.text("0123456789/-.: T,Marchtd²٣", min_size=1, max_size=24))
def test_no_date_is_left(fake, value):
    assert fake("DATE_TIME", value) != value


def test_order_follows_policy_then_evidence_then_locale(fake, fakes, rewrite):
    assert fake("DATE_TIME", "3/6/2019") == "5/22/2019"
    assert fake("DATE_TIME", "3/6/2019", locale="es_ES") == "19/8/2019"
    assert fakes("DATE_TIME", "3/6/2019", "25/6/2019")[0] == "19/8/2019"
    assert fakes("DATE_TIME", "3/6/2019", "6/25/2019", locale="en_GB")[0] == "5/22/2019"
    assert fake("DATE_TIME", "3/6/2019", date_order="day-first") == "19/8/2019"
    assert rewrite(("DATE_TIME", "3/6/2019"), hint="seen").notices.count(GUESSED_ORDER) == 1


def test_a_date_without_a_year_takes_the_documents(fakes):
    assert fakes("DATE_TIME", "2/20", "2/20/2020") == ["5/7", "5/7/2020"]


@pytest.mark.parametrize("action", ["surrogate", "year", "month"])
def test_old_age_is_not_given_away(fake, rewrite, action):
    for value in ("4 March 1931", "12/31/1936", "3/4/31"):
        assert fake("DATE_TIME", value, action=action) == "[DATE_TIME_1]"
    assert fake("DATE_TIME", "3/4/28", action=action, hint="dob") == "[DATE_TIME_1]"
    assert "1937" in fake("DATE_TIME", "1 Jan 1937", action=action)
    centenarian = rewrite(("AGE", "101"), ("DATE_TIME", "3/4/25"), hint="dob")
    assert [segment.output for segment in centenarian] == ["90+", "[DATE_TIME_1]"]
    _, grandchild = rewrite(("AGE", "101"), ("DATE_TIME", "3/4/2005"), hint="dob")
    assert "200" in grandchild.output
