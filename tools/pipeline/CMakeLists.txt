# The core that `hats pipeline test` puts in place of a pipeline's own. It lies outside the plugin
# directory, so the host treats it as a stranger's.
hats_library(case SOURCES made_up/case.c LINK hats_canon hats_yaml)
hats_module(made_up_reader made-up-reader ${HATS_PRIVATE_DIR}
  SOURCES made_up/reader.c LINK hats_sdk hats_case hats_log)
hats_module(made_up_frame made-up-frame ${HATS_PRIVATE_DIR} SOURCES made_up/frame.c LINK hats_sdk)
install(TARGETS made_up_reader made_up_frame LIBRARY DESTINATION ${HATS_PRIVATE_DIR})

hats_commands(pipeline SOURCES command.c command_describe.c command_test.c rehearse.c
  LINK hats_case hats_result)
add_dependencies(hats_pipeline_command made_up_reader made_up_frame)
hats_declare()
