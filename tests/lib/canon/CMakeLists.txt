hats_unit_test(canon SOURCES test_canon.c LINK hats_canon)
