# Every lib/report/codes/AREA.inc, in one file for the command to include.
file(GLOB code_tables CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/lib/report/codes/*.inc")
list(TRANSFORM code_tables REPLACE ".*/(.*)$" "#include \"report/codes/\\1\"")
list(JOIN code_tables "\n" code_tables)
file(CONFIGURE OUTPUT finding_codes.inc CONTENT "${code_tables}\n")
