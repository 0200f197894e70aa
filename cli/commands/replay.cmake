target_sources(hats PRIVATE replay/report.c replay/tally.c)
