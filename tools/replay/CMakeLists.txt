# Runs under a variation, for replay --vary and for plugin certify.
hats_program(hats-trial ${HATS_PRIVATE_DIR} SOURCES command_trial.c LINK hats_cli hats_openssl_start)
install(TARGETS hats-trial RUNTIME DESTINATION ${HATS_PRIVATE_DIR})
hats_library(trial SOURCES trial.c variation.c LINK hats_host hats_crypto hats_result)
add_dependencies(hats_trial hats-trial)

hats_commands(replay SOURCES command.c command_report.c command_vary.c tally.c
  LINK hats_show hats_trial)
