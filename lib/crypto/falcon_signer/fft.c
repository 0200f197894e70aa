#include "crypto/falcon_signer/fft.h"

#include "crypto/falcon_ring.h"

#include <float.h>
#include <math.h>
#include <pthread.h>

/* 16 differs from 0 only in how _Float16 is evaluated. */
#if FLT_EVAL_METHOD != 0 && FLT_EVAL_METHOD != 1 && FLT_EVAL_METHOD != 16
#error "Falcon signing needs doubles that are evaluated as doubles; on x86, use -mfpmath=sse"
#endif

/* w_j of size m is at m/2 + j, for j below m/2. */
static hats_complex root_table[HATS_FALCON_N];

static void make_roots(void) {
    for (size_t m = 2; m <= HATS_FALCON_N; m *= 2) {
        for (size_t j = 0; j < m / 2; j++) {
            const double angle = M_PI * (double)(2 * j + 1) / (double)m;
            root_table[m / 2 + j] = (hats_complex){cos(angle), sin(angle)};
        }
    }
}

static const hats_complex *roots_of_size(size_t m) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_roots);
    return root_table + m / 2;
}

void hats_fft_split(const hats_complex *in, hats_complex *out, size_t m) {
    const hats_complex *w = roots_of_size(m);
    for (size_t j = 0, half = m / 2; j < half; j++) {
        const hats_complex sum = complex_add(in[j], in[j + half]);
        const hats_complex difference = complex_subtract(in[j], in[j + half]);
        out[j] = complex_scale(sum, 0.5);
        out[j + half] = complex_scale(complex_multiply(difference, complex_conjugate(w[j])), 0.5);
    }
}

void hats_fft_merge(const hats_complex *in, hats_complex *out, size_t m) {
    const hats_complex *w = roots_of_size(m);
    for (size_t j = 0, half = m / 2; j < half; j++) {
        const hats_complex even = in[j];
        const hats_complex odd = complex_multiply(w[j], in[j + half]);
        out[j] = complex_add(even, odd);
        out[j + half] = complex_subtract(even, odd);
    }
}

/* Splitting all the way down leaves coefficient i at the position with i's bits reversed. */
static void reverse_positions(hats_complex *a, size_t m) {
    for (size_t i = 0; i < m; i++) {
        size_t reversed = 0;
        for (size_t bit = 1; bit < m; bit *= 2) {
            reversed = 2 * reversed + ((i & bit) != 0);
        }
        if (i < reversed) {
            const hats_complex held = a[i];
            a[i] = a[reversed];
            a[reversed] = held;
        }
    }
}

void hats_fft_forward(hats_complex *a, size_t m) {
    reverse_positions(a, m);
    for (size_t size = 2; size <= m; size *= 2) {
        for (size_t start = 0; start < m; start += size) {
            hats_fft_merge(a + start, a + start, size);
        }
    }
}

void hats_fft_inverse(hats_complex *a, size_t m) {
    for (size_t size = m; size >= 2; size /= 2) {
        for (size_t start = 0; start < m; start += size) {
            hats_fft_split(a + start, a + start, size);
        }
    }
    reverse_positions(a, m);
}

void hats_fft_of_integers(const int16_t *coefficients, hats_complex *values) {
    for (size_t i = 0; i < HATS_FALCON_N; i++) {
        values[i] = (hats_complex){coefficients[i], 0};
    }
    hats_fft_forward(values, HATS_FALCON_N);
}
