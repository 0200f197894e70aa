#include "crypto/backend.h"

#if defined(__x86_64__)
#include "crypto/lanes/avx512.h"

#include "crypto/lanes/backend.h"

const hats_backend hats_backend_avx512 = LANES_BACKEND(1);
#endif
