hats_library(base
  SOURCES arena.c base64.c buffer.c cores.c cpu.c directory.c error.c escape.c file.c hex.c
          last_resort.c lock.c new_file.c parallel.c scratch.c source.c suggest.c utf16.c utf8.c
          work_ring.c
  LINK Threads::Threads)
