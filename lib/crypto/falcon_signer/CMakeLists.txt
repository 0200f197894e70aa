hats_library(falcon
  SOURCES basis.c big_poly.c fft.c keygen.c sampler.c signer.c solve.c tree.c
  LINK hats_crypto m)
# The sampler's proof assumes that every operation is rounded once, to 53 bits.
target_compile_options(hats_falcon PRIVATE -ffp-contract=off -fno-fast-math)
