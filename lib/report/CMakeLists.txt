hats_library(report SOURCES cause.c text.c LINK hats_base PkgConfig::JANSSON)
hats_library(report_junit SOURCES junit.c LINK hats_report hats_xml)
