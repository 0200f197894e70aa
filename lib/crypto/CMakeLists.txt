hats_library(crypto
  SOURCES backend.c backend_avx2.c backend_avx512.c falcon.c falcon_ring.c hash_between.c
          hash_many.c keccak.c key_cache.c ml_dsa.c openssl.c openssl_engine.c sha256.c
          sha256_blocks.c sha256_constants.c sha256_sha_ni.c ed25519_check.c
          slh_dsa.c slh_dsa_together.c verify.c
  LINK hats_base hats_openssl)

# Keeps a shared object loaded. Else each load would make one more OpenSSL context: see openssl.h.
add_library(hats_resident INTERFACE)
if(NOT APPLE AND NOT HATS_IS_WASM)
  target_link_options(hats_resident INTERFACE LINKER:-z,nodelete)
endif()

# Only a back end's own file gets its instructions; backend.c asks the processor before using it.
include(CheckSymbolExists)
check_symbol_exists(__x86_64__ "" HATS_IS_X86_64)
if(HATS_IS_X86_64)
  set(HATS_AVX2_FLAGS -mavx2 -mbmi -mbmi2 CACHE INTERNAL "")
  set(HATS_AVX512_FLAGS ${HATS_AVX2_FLAGS} -mavx512f -mavx512bw -mavx512dq -mavx512vl
      CACHE INTERNAL "")
  set_source_files_properties(backend_avx2.c PROPERTIES COMPILE_OPTIONS "${HATS_AVX2_FLAGS}")
  set_source_files_properties(backend_avx512.c PROPERTIES COMPILE_OPTIONS "${HATS_AVX512_FLAGS}")
  # The SHA instructions have only the old SSE encoding, which is slow beside wider registers.
  set_source_files_properties(sha256_sha_ni.c PROPERTIES
    COMPILE_OPTIONS "-msha;-mavx;-mprefer-vector-width=128")
endif()
if(HATS_IS_WASM)
  target_sources(hats_crypto PRIVATE sha256_simd128.c)
endif()

add_subdirectory(falcon_signer)
add_subdirectory(fips_signer)
