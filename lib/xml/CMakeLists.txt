# Built only for a feature that has found libxml2.
hats_library(xml SOURCES reserve.c LINK hats_base $<TARGET_NAME_IF_EXISTS:PkgConfig::libxml-2.0>)
set_target_properties(hats_xml PROPERTIES EXCLUDE_FROM_ALL ON)
