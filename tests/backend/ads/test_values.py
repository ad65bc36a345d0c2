from datetime import date

import pytest

from keykin.ads.readers.cells import decimal_mark, read_amount, read_count, read_volume
from keykin.ads.readers.days import Period, read_days, title_period
from keykin.ads.readers.languages import LANGUAGES, recognise


@pytest.mark.parametrize("text", ["125981", "125.981", "125,981", "125\u202f981", "125'981", "1,25,981", "125.981,00"])
def test_a_count_in_any_country(text):
    assert read_count(text) == 125_981


@pytest.mark.parametrize("text", ["12.5", "-3", "inf", "1,2,3", "5%", "1e400", "9" * 30, "²x"])
def test_what_is_no_count(text):
    with pytest.raises(ValueError, match=text):
        read_count(text)


def test_amounts_and_volumes():
    texts = "R$ 1.234,50", "$1,234.50", "1 234,5 €", "1.2345e+03", "1234.50 USD"
    assert {read_amount(text, None) for text in texts} == {1234.5}
    assert (read_amount("1.234", "."), read_amount("1.234", ","), read_amount("", ".")) == (1.234, 1234, None)
    assert {read_amount(text, None) for text in ("-1.50", "-$1.50", "R$ -1,50", "(1.50)", "−1,50 €")} == {-1.5}
    assert (decimal_mark(["7", "1.234", "0,50"]), decimal_mark(["7", "1.234"])) == (",", None)
    assert [read_volume(text) for text in ("1K – 10K", "10 - 100", "1.200e+03", "5000.0")] == [1000, 10, 1200, 5000]


@pytest.mark.parametrize(
    "title",
    [
        "March 2, 2026 - March 15, 2026",
        "Keyword report (Mar 2, 2026-Mar 15, 2026)",
        "Mar 2 – 15, 2026",
        "02 March 2026 - 15 March 2026",
        "2 de março de 2026 - 15 de março de 2026",
        "2 de marzo de 2026 - 15 de marzo de 2026",
        "2. März 2026 - 15. März 2026",
        "2.–15. März 2026",
        "2 marzo 2026 - 15 marzo 2026",
        "2 mrt. 2026 - 15 maart 2026",
        "2 mars 2026 - 15 mars 2026",
        "02.03.2026 - 15.03.2026",
        "Report Time: 3/2/2026,3/15/2026",
        "02/03/2026 - 15/03/2026",
    ],
)
def test_a_title_gives_the_period(title):
    assert title_period(["Exported on 2026-04-01", title], None) == Period(date(2026, 3, 2), date(2026, 3, 15))


def test_one_day_in_a_title_is_a_period_unless_it_dates_the_download():
    assert title_period(["Keyword report (Jun 14, 2016)"], None) == Period(date(2016, 6, 14), date(2016, 6, 14))
    assert title_period(["Keyword Stats 2026-08-09 at 10_52_48", "All time"], None) is None


def test_days():
    texts = ["2026-05-04 00:00:00", "20260504", "mar, 4 may 2026", "Mon, May 4, 2026", "4-May-26", "46146"]
    assert read_days([*texts, "2026-02-30", "soon"], None) == dict.fromkeys(texts, date(2026, 5, 4))


def test_no_two_fields_share_a_column_name():
    for language in LANGUAGES.values():
        for field, names in language.columns.items():
            assert field in LANGUAGES["en"].columns
            assert list(recognise(names, {})) == [field]
