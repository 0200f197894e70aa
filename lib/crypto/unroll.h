/* Loops that must be laid out in full, so that their indices become constants and their arrays
 * registers. */
#ifndef HATS_CRYPTO_UNROLL_H
#define HATS_CRYPTO_UNROLL_H

/* Unrolled code is slow to compile where vectors are emulated. */
#if defined(HATS_KEEP_LOOPS)
#define HATS_UNROLL
#elif defined(__clang__)
#define HATS_UNROLL _Pragma("clang loop unroll(full)")
#else
#define HATS_UNROLL _Pragma("GCC unroll 64")
#endif

#if defined(__clang__)
#define HATS_NO_UNROLL _Pragma("clang loop unroll(disable)")
#else
#define HATS_NO_UNROLL _Pragma("GCC unroll 1")
#endif

#define HATS_INLINE static inline __attribute__((always_inline))

#endif
