hats_program(lines_probe test SOURCES probe.c LINK hats_lines_shared)
hats_script_tests(show)
