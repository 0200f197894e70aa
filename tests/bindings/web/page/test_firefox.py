"""The page in Firefox."""

import hatstest
import reading
import trusting
import using
import verdicts
from firefox import Firefox


class InFirefox(verdicts.Verdicts, trusting.Trusting, reading.Reading, using.Using):
    browser_class = Firefox


if __name__ == "__main__":
    hatstest.main()
