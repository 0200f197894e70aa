hats_library(stamp SOURCES authority.c chain.c check.c reply.c request.c signer_name.c statement.c
  LINK hats_canon hats_crypto hats_resident)
hats_library(stamp_bundle SOURCES bundle.c LINK hats_bundle_intact hats_trail)
