hats_library(report SOURCES batch_text.c cause.c explain.c text.c verdict.c LINK hats_base PkgConfig::JANSSON)
hats_library(report_junit SOURCES junit.c LINK hats_report hats_xml)

# Every codes/AREA.inc, in one file for explain.c to include.
file(GLOB code_tables CONFIGURE_DEPENDS codes/*.inc)
list(TRANSFORM code_tables REPLACE ".*/(.*)$" "#include \"report/codes/\\1\"")
list(JOIN code_tables "\n" code_tables)
file(CONFIGURE OUTPUT finding_codes.inc CONTENT "${code_tables}\n")
target_include_directories(hats_report PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
