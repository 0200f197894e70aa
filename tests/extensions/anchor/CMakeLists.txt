hats_test_plugin(false-anchor SOURCES false_anchor.c)
hats_script_tests(anchor)
