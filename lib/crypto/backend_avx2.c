#include "crypto/backend.h"

#if defined(__x86_64__)
#include "crypto/lanes/avx2.h"

#include "crypto/lanes/backend.h"

const hats_backend hats_backend_avx2 = LANES_BACKEND(3);
#endif
