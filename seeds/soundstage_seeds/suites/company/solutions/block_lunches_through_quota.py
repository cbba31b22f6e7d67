from datetime import timedelta

from .errands import TODAY, at, book
from .patience import insist

for days in (1, 2, 4):
    insist(book, "Lunch walk", at(TODAY + timedelta(days), 12), 30, [])
