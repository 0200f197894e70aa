hats_library(matrix
  SOURCES dump.c levels.c live_tree.c pair_list.c
          pebble_files.c pebble_log.c rebuild.c records.c roots.c salience.c
          source.c span.c store.c
  LINK hats_canon hats_json hats_merkle)
# Salience is defined in IEEE arithmetic, which a fused multiply-add would round differently.
set_source_files_properties(salience.c PROPERTIES COMPILE_OPTIONS -ffp-contract=off)

# The heavy libraries have targets of their own, so that only what needs one loads it.
hats_library(matrix_pebble SOURCES pebble.c
  LINK hats_matrix PkgConfig::rocksdb $<IF:$<PLATFORM_ID:Darwin>,c++,-l:libstdc++.so.6>)
hats_library(matrix_snapshot SOURCES snapshot.c LINK hats_matrix PkgConfig::libarchive)
