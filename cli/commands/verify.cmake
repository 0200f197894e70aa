# Many inputs, for verify and for report.
target_sources(hats PRIVATE
  fleet/crew.c fleet/describe.c fleet/formats.c fleet/plan.c fleet/reporter.c fleet/series.c
  fleet/settings.c)
target_link_libraries(hats PRIVATE hats_report_html)
hats_command_module(unpack SOURCES fleet/unpack_module.c LINK hats_unpack)
hats_command_module(junit SOURCES fleet/junit_module.c LINK hats_report_junit)
