hats_program(render_html test SOURCES render.c LINK hats_report_html)
hats_script_tests(html)
hats_fuzz_target(html SEEDS seeds SOURCES fuzz_html.c LINK hats_report_html)
