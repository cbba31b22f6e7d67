"""Between a cell's value and text: what typing gives (`entry`), and what a number format shows (`display`).

No library does this job. formualizer's TEXT lacks conditions, fractions, scaling and exponents, and `ssf` follows
Excel's calendar and has had no release since 2020.
"""

Value = bool | int | float | str

DATE_TYPES = "DATE", "TIME", "DATE_TIME"  # of the NumberFormats that show a serial number
