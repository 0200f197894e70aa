hats_library(report
  SOURCES batch_text.c cause.c explain.c merge.c saved.c shards.c store.c tally.c text.c verdict.c
  LINK hats_batch hats_crypto hats_json_tree)

# Every codes/AREA.inc, in one file for explain.c to include.
file(GLOB code_tables CONFIGURE_DEPENDS codes/*.inc)
list(TRANSFORM code_tables REPLACE ".*/(.*)$" "#include \"tools/report/codes/\\1\"")
list(JOIN code_tables "\n" code_tables)
file(CONFIGURE OUTPUT finding_codes.inc CONTENT "${code_tables}\n")
target_include_directories(hats_report PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")

hats_library(report_html
  SOURCES html/batch.c html/census.c html/chain.c html/command.c html/document.c html/findings.c
          html/html.c html/markup.c html/picture.c html/result.c html/survey.c
  LINK hats_report hats_canon hats_crypto)
hats_embed_file(hats_report_html html/style.css html_style.inc)

hats_commands(report explain
  SOURCES command.c command_explain.c command_formats.c command_reporter.c LINK hats_report_html)

hats_feature(JUNIT "reports in JUnit XML" PACKAGES libxml-2.0)
hats_library(report_junit SOURCES junit.c LINK hats_report hats_xml)
hats_command_module(junit SOURCES command_junit.c LINK hats_report_junit)
