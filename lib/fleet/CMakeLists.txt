hats_library(fleet
  SOURCES inputs.c merge.c names.c saved.c shards.c store.c tally.c tree.c walk.c
  LINK hats_crypto hats_json hats_kind hats_report)
