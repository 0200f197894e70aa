hats_module(other_openssl other_openssl test SOURCES other_openssl.c)
hats_without_sanitizers(other_openssl)
hats_script_tests(version)
