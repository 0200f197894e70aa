hats_script_tests(html)
