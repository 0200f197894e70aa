/* For WebAssembly, which can start no process and run no machine code. */
#include "proxy.h"

bool hats_proxy_describe(hats_module *module, hats_error *error) {
    return hats_fail(error,
                     "%s is a native stage, which the web page and the npm package cannot run; "
                     "check this with the hats command",
                     module->path);
}

void hats_proxy_release(hats_module *module) {
    (void)module;
}
