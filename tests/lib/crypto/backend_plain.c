#include "lanes_plain.h"

#include "backends.h"
#include "crypto/lanes/backend.h"

const hats_backend backend_plain = LANES_BACKEND(1);
