hats_needs(ANCHOR)
hats_script_tests(anchoring)
