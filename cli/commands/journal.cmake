# One module serves `journal`, `receipt` and `verify --journal`, so that nothing else loads SQLite.
hats_command_module(journal
  SOURCES journal/common.c journal/hook.c journal/inspect.c journal/mirror.c journal/proofs.c
          journal/rebuild.c journal/record.c journal/replay.c journal/show.c
  LINK hats_journal hats_json)
