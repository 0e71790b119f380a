"""Prints the time of high tide on the named day of this week."""

import sys

DAYS = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]
ON_MONDAY = 6 * 60 + 10
LATER_EACH_DAY = 50

minutes = ON_MONDAY + LATER_EACH_DAY * DAYS.index(sys.argv[1].lower())
print(f"High tide is at {minutes // 60:02d}:{minutes % 60:02d}.")
