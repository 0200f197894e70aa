/* How an instance of the module starts, and runs its command line. */
#include <jansson.h>
#include <openssl/crypto.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* Runs `hats` with WASI's arguments, and returns its exit code. Call it once in an instance. */
int32_t hats_web_command(void);

/* wasi-libc's: it fetches the arguments and calls main. */
int call_main(void) __asm__("__main_void");

/* In place of OpenSSL's, which asks for user ids. This answer makes it ignore the environment. */
int OPENSSL_issetugid(void) {
    return 1;
}

/* This runs in _initialize. WASI has no working directory, so the runtime names one in PWD. */
__attribute__((constructor)) static void start(void) {
    size_t seed = 0; /* else jansson would take one from the clock, which evidence could guess */
    const char *directory = getenv("PWD");
    if (getentropy(&seed, sizeof seed) != 0 || directory == NULL || chdir(directory) != 0) {
        perror("hats: cannot enter the working directory");
        abort();
    }
    json_object_seed(seed);
}

int32_t hats_web_command(void) {
    return call_main();
}
