add_library(falcon_test_support STATIC support.c)
target_link_libraries(falcon_test_support PUBLIC hats_falcon hats_test_harness)

hats_unit_test(falcon_sampler SOURCES test_sampler.c LINK falcon_test_support)
hats_unit_test(falcon_signer SOURCES test_signer.c LINK falcon_test_support PkgConfig::JANSSON)
hats_unit_test(falcon_distribution SOURCES test_distribution.c LINK falcon_test_support)
