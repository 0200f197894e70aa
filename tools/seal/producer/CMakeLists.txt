# The commands link the static library. The shared one is the same code, for other programs.
hats_library(producer
  SOURCES chain.c create.c entries.c format.c header.c log.c notes.c output.c producer.c
          pair.c per_line.c resume.c start.c watch.c
  LINK hats_bundle_intact hats_keys hats_log)
target_include_directories(hats_producer PUBLIC include)

add_library(hats_producer_shared SHARED producer.c)
target_include_directories(hats_producer_shared PUBLIC include)
target_link_libraries(hats_producer_shared PRIVATE hats_producer)
set_target_properties(hats_producer_shared PROPERTIES
  OUTPUT_NAME hats-producer VERSION ${PROJECT_VERSION} SOVERSION 1)
hats_place(hats_producer_shared ${HATS_LIB_DIR})
install(TARGETS hats_producer_shared LIBRARY DESTINATION ${HATS_LIB_DIR})

hats_ship_files(include/hats include/hats/producer.h)
configure_file(hats-producer.pc.in hats-producer.pc @ONLY)
hats_ship_files(${HATS_LIB_DIR}/pkgconfig "${CMAKE_CURRENT_BINARY_DIR}/hats-producer.pc")
