"""The rules of RFC 5545 section 3.8.5.3, and their dates. Each starts at 09:00 in New York on its first date.

A word is a year, or a month with its days, where `a-b` is a range and `a-b/n` takes every nth.
"""

import re
from datetime import datetime

JANUARIES = "1998 1:1-31 1999 1:1-31 2000 1:1-31"
TUESDAYS_AND_THURSDAYS = "1997 9:2,4,9,11,16,18,23,25,30 10:2"
BY_DAY = {
    "DAILY;COUNT=10": "1997 9:2-11",
    "DAILY;UNTIL=19971224T000000Z": "1997 9:2-30 10:1-31 11:1-30 12:1-23",
    "DAILY;INTERVAL=2": "1997 9:2-30/2 10:2-30/2 11:1-29/2 12:1,3",
    "DAILY;INTERVAL=10;COUNT=5": "1997 9:2,12,22 10:2,12",
    "YEARLY;UNTIL=20000131T140000Z;BYMONTH=1;BYDAY=SU,MO,TU,WE,TH,FR,SA": JANUARIES,
    "DAILY;UNTIL=20000131T140000Z;BYMONTH=1": JANUARIES,
    "WEEKLY;COUNT=10": "1997 9:2-30/7 10:7-28/7 11:4",
    "WEEKLY;UNTIL=19971224T000000Z": "1997 9:2-30/7 10:7-28/7 11:4-25/7 12:2-23/7",
    "WEEKLY;INTERVAL=2;WKST=SU": "1997 9:2,16,30 10:14,28 11:11,25 12:9,23 1998 1:6,20 2:3,17",
    "WEEKLY;UNTIL=19971007T000000Z;WKST=SU;BYDAY=TU,TH": TUESDAYS_AND_THURSDAYS,
    "WEEKLY;COUNT=10;WKST=SU;BYDAY=TU,TH": TUESDAYS_AND_THURSDAYS,
    "WEEKLY;INTERVAL=2;UNTIL=19971224T000000Z;WKST=SU;BYDAY=MO,WE,FR": (
        "1997 9:1,3,5,15,17,19,29 10:1,3,13,15,17,27,29,31 11:10,12,14,24,26,28 12:8,10,12,22"
    ),
    "WEEKLY;INTERVAL=2;COUNT=8;WKST=SU;BYDAY=TU,TH": "1997 9:2,4,16,18,30 10:2,14,16",
    "MONTHLY;COUNT=10;BYDAY=1FR": "1997 9:5 10:3 11:7 12:5 1998 1:2 2:6 3:6 4:3 5:1 6:5",
    "MONTHLY;UNTIL=19971224T000000Z;BYDAY=1FR": "1997 9:5 10:3 11:7 12:5",
    "MONTHLY;INTERVAL=2;COUNT=10;BYDAY=1SU,-1SU": "1997 9:7,28 11:2,30 1998 1:4,25 3:1,29 5:3,31",
    "MONTHLY;COUNT=6;BYDAY=-2MO": "1997 9:22 10:20 11:17 12:22 1998 1:19 2:16",
    "MONTHLY;BYMONTHDAY=-3": "1997 9:28 10:29 11:28 12:29 1998 1:29 2:26",
    "MONTHLY;COUNT=10;BYMONTHDAY=2,15": "1997 9:2,15 10:2,15 11:2,15 12:2,15 1998 1:2,15",
    "MONTHLY;COUNT=10;BYMONTHDAY=1,-1": "1997 9:30 10:1,31 11:1,30 12:1,31 1998 1:1,31 2:1",
    "MONTHLY;INTERVAL=18;COUNT=10;BYMONTHDAY=10,11,12,13,14,15": "1997 9:10-15 1999 3:10-13",
    "MONTHLY;INTERVAL=2;BYDAY=TU": "1997 9:2-30/7 11:4-25/7 1998 1:6-27/7 3:3-31/7",
    "YEARLY;COUNT=10;BYMONTH=6,7": " ".join(f"{year} 6:10 7:10" for year in range(1997, 2002)),
    "YEARLY;INTERVAL=2;COUNT=10;BYMONTH=1,2,3": "1997 3:10 1999 1:10 2:10 3:10 2001 1:10 2:10 3:10 2003 1:10 2:10 3:10",
    "YEARLY;INTERVAL=3;COUNT=10;BYYEARDAY=1,100,200": (
        "1997 1:1 4:10 7:19 2000 1:1 4:9 7:18 2003 1:1 4:10 7:19 2006 1:1"
    ),
    "YEARLY;BYDAY=20MO": "1997 5:19 1998 5:18 1999 5:17",
    "YEARLY;BYWEEKNO=20;BYDAY=MO": "1997 5:12 1998 5:11 1999 5:17",
    "YEARLY;BYMONTH=3;BYDAY=TH": "1997 3:13,20,27 1998 3:5-26/7 1999 3:4-25/7",
    "YEARLY;BYDAY=TH;BYMONTH=6,7,8": (
        "1997 6:5-26/7 7:3-31/7 8:7-28/7 1998 6:4-25/7 7:2-30/7 8:6-27/7 1999 6:3-24/7 7:1-29/7 8:5-26/7"
    ),
    # The RFC's next example excludes its start. Here it stays, as a start that the rule does not match must.
    "MONTHLY;BYDAY=FR;BYMONTHDAY=13": "1997 9:2 1998 2:13 3:13 11:13 1999 8:13 2000 10:13",
    "MONTHLY;BYDAY=SA;BYMONTHDAY=7,8,9,10,11,12,13": "1997 9:13 10:11 11:8 12:13 1998 1:10 2:7 3:7 4:11 5:9 6:13",
    "YEARLY;INTERVAL=4;BYMONTH=11;BYDAY=TU;BYMONTHDAY=2,3,4,5,6,7,8": "1996 11:5 2000 11:7 2004 11:2",
    "MONTHLY;COUNT=3;BYDAY=TU,WE,TH;BYSETPOS=3": "1997 9:4 10:7 11:6",
    "MONTHLY;BYDAY=MO,TU,WE,TH,FR;BYSETPOS=-2": "1997 9:29 10:30 11:27 12:30 1998 1:29 2:26 3:30",
    "WEEKLY;INTERVAL=2;COUNT=4;BYDAY=TU,SU;WKST=MO": "1997 8:5,10,19,24",
    "WEEKLY;INTERVAL=2;COUNT=4;BYDAY=TU,SU;WKST=SU": "1997 8:5,17,19,31",
    "MONTHLY;BYMONTHDAY=15,30;COUNT=5": "2007 1:15,30 2:15 3:15,30",
}
OFFICE_HOURS = [(day, minute) for day in (2, 3) for minute in range(0, 480, 20)]
# Days of September 1997, and minutes after 09:00.
BY_MINUTE = {
    # The RFC prints 170000Z, which is 13:00 in New York, though it means 17:00 there and lists 15:00.
    "HOURLY;INTERVAL=3;UNTIL=19970902T210000Z": [(2, 0), (2, 180), (2, 360)],
    "MINUTELY;INTERVAL=15;COUNT=6": [(2, minute) for minute in range(0, 90, 15)],
    "MINUTELY;INTERVAL=90;COUNT=4": [(2, minute) for minute in range(0, 360, 90)],
    "DAILY;BYHOUR=9,10,11,12,13,14,15,16;BYMINUTE=0,20,40": OFFICE_HOURS,
    "MINUTELY;INTERVAL=20;BYHOUR=9,10,11,12,13,14,15,16": OFFICE_HOURS,
}


def mornings(text):
    for word in text.split():
        month, _, days = word.partition(":")
        if not days:
            year = int(word)
        for first, last, step in re.findall(r"(\d+)(?:-(\d+))?(?:/(\d+))?", days):
            for day in range(int(first), int(last or first) + 1, int(step or 1)):
                yield datetime(year, int(month), day, 9)


EXAMPLES = {
    **{rule: list(mornings(text)) for rule, text in BY_DAY.items()},
    **{
        rule: [datetime(1997, 9, day, 9 + minute // 60, minute % 60) for day, minute in times]
        for rule, times in BY_MINUTE.items()
    },
}
