hats_library(report SOURCES batch_text.c cause.c explain.c text.c verdict.c LINK hats_base PkgConfig::JANSSON)
hats_library(report_junit SOURCES junit.c LINK hats_report hats_xml)

# Every codes/AREA.inc, in one file for explain.c to include.
file(GLOB code_tables CONFIGURE_DEPENDS codes/*.inc)
list(TRANSFORM code_tables REPLACE ".*/(.*)$" "#include \"report/codes/\\1\"")
list(JOIN code_tables "\n" code_tables)
file(CONFIGURE OUTPUT finding_codes.inc CONTENT "${code_tables}\n")
target_include_directories(hats_report PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")

hats_library(report_html
  SOURCES html/batch.c html/census.c html/chain.c html/command.c html/document.c html/findings.c
          html/html.c html/markup.c html/picture.c html/result.c html/survey.c
  LINK hats_report hats_canon hats_crypto)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS html/style.css)
file(READ html/style.css style HEX)
string(REGEX REPLACE "(..)" "0x\\1," style "${style}")
file(CONFIGURE OUTPUT html_style.inc CONTENT "${style}\n")
target_include_directories(hats_report_html PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
