CODE("RECORDS_MADE_UP",
     "The pipeline read a test case of made-up records, which nobody signed, and not evidence.",
     "Use that reader only through hats pipeline test, and verify evidence with another pipeline.")
