/* Wiping of what has no name: temporaries, spilt registers and the buffers of the hash code. */
#ifndef HATS_CRYPTO_FIPS_SIGNER_WIPE_H
#define HATS_CRYPTO_FIPS_SIGNER_WIPE_H

/* Marks a function whose frame hats_wipe_stack must reach, by keeping it out of its caller's. */
#define HATS_OWN_FRAME __attribute__((noinline))

/* Overwrites the stack that the caller's earlier calls used, as deep as any signer goes. */
HATS_OWN_FRAME void hats_wipe_stack(void);

#endif
