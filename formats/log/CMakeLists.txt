hats_library(log
  SOURCES anchor.c derive.c diff.c digest.c excerpt_read.c excerpt_write.c reader.c seed.c sides.c
          spool.c
  LINK hats_canon hats_compress hats_crypto hats_json)
