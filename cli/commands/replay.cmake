# Runs under a variation, for replay --vary and for plugin certify.
hats_program(hats-trial ${HATS_PRIVATE_DIR} SOURCES replay/trial_main.c LINK hats_cli)
install(TARGETS hats-trial RUNTIME DESTINATION ${HATS_PRIVATE_DIR})
add_library(hats_cli_trial STATIC replay/trial.c replay/variation.c)
target_link_libraries(hats_cli_trial PUBLIC hats_cli hats_crypto)
add_dependencies(hats_cli_trial hats-trial)

target_sources(hats PRIVATE replay/report.c replay/tally.c replay/vary.c)
target_link_libraries(hats PRIVATE hats_cli_trial)
