hats_script_tests(docs)
