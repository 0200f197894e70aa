pkg_check_modules(JOURNAL_SQLITE REQUIRED IMPORTED_TARGET sqlite3>=3.31)

hats_library(journal
  SOURCES append.c base64.c checkpoint.c compare.c db.c db_put.c entry.c envelope.c frames.c hashes.c
          journal.c key.c query.c rebuild.c receipt.c shape.c shape_json.c stamp.c state.c walk.c
  LINK hats_canon hats_json hats_merkle PkgConfig::CBOR PkgConfig::JANSSON PkgConfig::JOURNAL_SQLITE)
