hats_needs(SEAL)
hats_feature(RECORD "the commands that record trails")

find_package(ZLIB REQUIRED)
set(writer_sources
  anchor_settings.c backlog.c clock.c create.c draft.c heads.c heads_out.c home.c info.c open.c
  records.c remarks.c sealed_range.c state_file.c status.c store.c table.c unsealed.c writer.c)
list(TRANSFORM writer_sources PREPEND writer/)
hats_library(writer
  SOURCES ${writer_sources}
  LINK hats_trail_chunks hats_trail_identity hats_keys hats_note ZLIB::ZLIB)
hats_library(anchoring SOURCES anchoring.c LINK hats_writer Threads::Threads)
hats_library(trail_passphrase SOURCES command_trail_passphrase.c LINK hats_signing_key hats_writer)

# The work is done in modules, so that verifying loads no code that signs.
hats_commands(trail SOURCES command_trail.c)
hats_command_module(trail
  SOURCES command_trail_checkpoint.c command_trail_info.c command_trail_keys.c
  LINK hats_signing_key hats_writer)

add_subdirectory(follow)
hats_commands(record SOURCES command_record.c)
hats_command_module(record
  SOURCES command_record_main.c
  LINK hats_anchoring hats_follow hats_trail_passphrase)


# The trail's part of libhats-producer.
set(library_sources library/create.c library/forks.c library/termination.c library/thread.c library/trail.c)
list(TRANSFORM library_sources PREPEND "${CMAKE_CURRENT_SOURCE_DIR}/")
target_sources(hats_producer_shared PRIVATE ${library_sources})
target_include_directories(hats_producer_shared PUBLIC "${CMAKE_CURRENT_SOURCE_DIR}/library/include")
target_link_libraries(hats_producer_shared PRIVATE hats_writer)
hats_ship_files(include/hats library/include/hats/trail.h)
