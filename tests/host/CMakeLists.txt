hats_test_plugin(probe SOURCES probe.c)
hats_script_tests(host)
hats_unit_test(library SOURCES test_library.c LINK hats_host)
