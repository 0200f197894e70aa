hats_unit_test(canon SOURCES test_canon.c LINK hats_canon)

pkg_check_modules(CBOR REQUIRED IMPORTED_TARGET libcbor)
hats_unit_test(canon_cbor SOURCES test_cbor.c LINK hats_canon PkgConfig::CBOR)
