# These commands are a module, so that verifying loads neither libxml2 nor libarchive.
hats_command_module(plugin
  SOURCES plugin/bundles.c plugin/cases.c plugin/certify.c plugin/keys.c plugin/pack.c
          plugin/report.c plugin/subject.c plugin/symbols.c conformance/case.c
  LINK hats_cli_keys hats_cli_trial hats_vendor)

# What certify runs every stage on: plugin/certification-cases.json and the files that it names.
set(certification_dir ${HATS_DATA_DIR}/certification)
hats_ship_files(${certification_dir} plugin/certification-cases.json)
file(READ plugin/certification-cases.json certification_cases)
string(REGEX MATCHALL "(bundles|keys|logs)/[a-z.-]+" certification_files "${certification_cases}")
list(REMOVE_DUPLICATES certification_files)
foreach(file IN LISTS certification_files)
  get_filename_component(folder ${file} DIRECTORY)
  hats_ship_files(${certification_dir}/${folder}
                  "${PROJECT_SOURCE_DIR}/tests/data/conformance/${file}")
endforeach()

# What the host loads to resolve vendor/stage@version: see lib/vendor/resolve.h.
hats_module(vendor_module vendor ${HATS_PRIVATE_DIR} SOURCES plugin/resolve.c LINK hats_vendor hats_sdk)
install(TARGETS vendor_module LIBRARY DESTINATION ${HATS_PRIVATE_DIR})
