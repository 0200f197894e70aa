add_library(crypto_samples STATIC samples.c signing.c)
target_link_libraries(crypto_samples PUBLIC hats_fips_signer)
set(simd128 "${PROJECT_SOURCE_DIR}/lib/crypto/sha256_simd128.c")
add_library(crypto_test_support STATIC backend_plain.c backends.c panel.c ${simd128})
target_link_libraries(crypto_test_support PUBLIC crypto_samples hats_test_harness)

# Plain lanes are wider than any register, which changes only how inlined functions would be called.
set(plain_flags -Wno-psabi)
set_source_files_properties(backend_plain.c ${simd128} PROPERTIES COMPILE_OPTIONS "${plain_flags}")

set(lane_routines)
function(add_lane_routines kind header)
  add_library(crypto_lanes_${kind} STATIC lane_routines.c)
  target_link_libraries(crypto_lanes_${kind} PRIVATE hats_crypto hats_test_harness)
  target_compile_options(crypto_lanes_${kind} PRIVATE ${ARGN})
  target_compile_definitions(crypto_lanes_${kind} PRIVATE
    LANES_HEADER="${header}" CHECK_LANES=check_lanes_${kind})
  set(lane_routines ${lane_routines} crypto_lanes_${kind} PARENT_SCOPE)
endfunction()
add_lane_routines(plain lanes_plain.h ${plain_flags})
if(HATS_IS_X86_64)
  add_lane_routines(avx2 crypto/lanes/avx2.h ${HATS_AVX2_FLAGS})
  add_lane_routines(avx512 crypto/lanes/avx512.h ${HATS_AVX512_FLAGS})
endif()
hats_unit_test(crypto_lanes SOURCES test_lanes.c LINK ${lane_routines})

foreach(name IN ITEMS falcon_ring hash ml_dsa_limits spoiled)
  hats_unit_test(crypto_${name} SOURCES test_${name}.c LINK crypto_test_support)
endforeach()
hats_unit_test(crypto_vectors SOURCES test_vectors.c LINK crypto_test_support PkgConfig::JANSSON)
if(NOT APPLE) # whose linker cannot wrap malloc
  hats_unit_test(crypto_verifier SOURCES test_verifier.c LINK crypto_test_support)
  target_link_options(test_crypto_verifier PRIVATE LINKER:--wrap=malloc,--wrap=aligned_alloc)
endif()

hats_fuzz_target(signatures SEEDS seeds SOURCES fuzz_signatures.c LINK crypto_samples)

if(TARGET crypto_parts)
  hats_register_test(crypto_bench crypto_parts --quick)
endif()
