/* plain_loop COUNT: hashes as many tree nodes as a store has, with OpenSSL's fastest calls, and
 * does nothing else. No hash waits for the one before it. */
#define OPENSSL_SUPPRESS_DEPRECATED
#include <openssl/sha.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define PREFIX "matrix.cortex.snapshot.smt.node.v1"

enum {
    CHAINS = 64
};

int main(int argc, char **argv) {
    if (argc != 2) {
        (void)fputs("usage: matrix_plain_loop COUNT\n", stderr);
        return 2;
    }
    static uint8_t nodes[CHAINS][sizeof PREFIX - 1 + 2 * SHA256_DIGEST_LENGTH];
    for (size_t i = 0; i < CHAINS; i++) {
        memcpy(nodes[i], PREFIX, sizeof PREFIX - 1);
    }
    for (uint64_t left = strtoull(argv[1], NULL, 10); left > 0; left--) {
        uint8_t *node = nodes[left % CHAINS];
        SHA256_CTX state;
        SHA256_Init(&state);
        SHA256_Update(&state, node, sizeof nodes[0]);
        SHA256_Final(node + sizeof PREFIX - 1, &state);
    }
    return printf("%02x\n", nodes[0][sizeof PREFIX]) < 0;
}
