hats_feature(WITNESS "the witness" PACKAGES libmicrohttpd>=0.9.71 libcurl>=7.85)

hats_library(witness SOURCES forks.c log.c protocol.c witness.c LINK hats_note hats_canon hats_json_tree)
hats_commands(witness SOURCES command.c command_list.c LINK hats_witness hats_network_flags)

hats_program(hats-witness ${HATS_PRIVATE_DIR}
  SOURCES command_serve.c deadlines.c server.c
  LINK hats_witness_command hats_openssl_start PkgConfig::libmicrohttpd Threads::Threads)
hats_program(hats-witness-latest ${HATS_PRIVATE_DIR}
  SOURCES command_latest.c
  LINK hats_witness_command hats_http PkgConfig::libcurl)
install(TARGETS hats-witness hats-witness-latest RUNTIME DESTINATION ${HATS_PRIVATE_DIR})
install(FILES hats-witness.service DESTINATION lib/systemd/system)
install(FILES hats-witness.conf DESTINATION lib/sysusers.d)
