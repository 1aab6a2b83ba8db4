from datetime import date, datetime, time, timedelta
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from endow_exp.task.table.number_formats import format_value


@pytest.mark.parametrize(
    ("value", "number_format", "expected"),
    [
        (date(2025, 7, 9), "d mmmm", "9 July"),
        (datetime(2025, 7, 9), r"[$-F800]dddd\,\ mmmm\ dd\,\ yyyy", "Wednesday, July 09, 2025"),
        (datetime(2025, 7, 9), "mm-dd-yy", "7/9/2025"),
        (datetime(2025, 7, 9, 8, 4, 59, 999_000), "DD.MM.YY HH:MM:SS", "09.07.25 08:05:00"),
        (date(2025, 7, 9), "d-mmm;@", "9-Jul"),
        (time(0, 5), "h:mm AM/PM", "12:05 AM"),
        (time(16, 45), "h:mm AM/PM", "4:45 PM"),
        (time(0, 1, 2, 500_000), "mm:ss.0", "01:02.5"),
        (timedelta(hours=30, minutes=5), "[h]:mm", "30:05"),
        (0.075, "0.0%", "7.5%"),
        (2.675, "0.00", "2.68"),
        (0.5, "#.##", ".5"),
        (12.5, ".00", "12.50"),
        (1234567.5, '"$"#,##0.00', "$1,234,567.50"),
        (-3, '"$"0', "-$3"),
        (-3.5, r'_("$"* #,##0.00_);[Red]_("$"* \(#,##0.00\);_("$"* "-"??_);_(@_)', "$(3.50)"),
        (19.9, r"#,##0.00\ [$€-407]", "19.90 €"),
        (2_500_000, '0.0,,"M"', "2.5M"),
        (5550001234, r"\(000\)\ 000\-0000", "(555) 000-1234"),
        (5550001234, r"[<=9999999]###\-####;\(###\)\ ###\-####", "5550001234"),
        (501, "00000", "00501"),
        (4, 'General" kg"', "4 kg"),
        (0.1 + 0.2, "General", "0.3"),
        (123456789012, "General", "123456789012"),
        (1.5, "# ?/?", "1.5"),
    ],
)
def test_value_is_formatted_as_in_excel(value, number_format, expected):
    assert format_value(value, number_format) == expected


@given(st.integers(-(10**12), 10**12))
def test_decimal_format_preserves_the_value(cents):
    assert format_value(cents / 100, "#,##0.00") == f"{Decimal(cents).scaleb(-2):,.2f}"
