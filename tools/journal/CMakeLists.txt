hats_feature(JOURNAL "the journal" PACKAGES libcbor sqlite3>=3.31)

hats_library(journal
  SOURCES append.c checkpoint.c compare.c db.c db_put.c entry.c envelope.c frames.c hashes.c
          journal.c query.c rebuild.c receipt.c shape.c shape_json.c stamp.c state.c walk.c
  LINK hats_canon hats_json hats_merkle hats_note PkgConfig::libcbor PkgConfig::JANSSON PkgConfig::sqlite3)

hats_commands(journal receipt SOURCES command.c command_receipt.c)

# One module serves `journal`, `receipt` and `verify --journal`, so that nothing else loads SQLite.
hats_command_module(journal
  SOURCES command_common.c command_inspect.c command_proofs.c command_rebuild.c command_replay.c
          command_replay_prepare.c command_show.c command_verify.c heads.c mirror.c periods.c record.c
  LINK hats_journal hats_result hats_trail)
