hats_library(canon
  SOURCES cbor.c duration.c text.c time.c uuid.c
  LINK hats_base PkgConfig::UTF8PROC)
