/* The hats_plugin that stands in the host for a plugin in a worker process. Each of its instances
 * has a fresh worker. */
#ifndef HATS_HOST_PROXY_H
#define HATS_HOST_PROXY_H

#include "host/pipeline/loader.h"

/* Has a worker load the module's sealed copy, and sets `plugin` and `description` from its answer.
 */
HATS_MUST_USE bool hats_proxy_describe(hats_module *module, hats_error *error);

/* Ends that worker, unless the first run took it over. */
void hats_proxy_release(hats_module *module);

#endif
