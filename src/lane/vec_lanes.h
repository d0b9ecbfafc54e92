/* Moving values into and between the lanes of vectors: by index, and by their place in a run. */
#ifndef ET_LANE_VEC_LANES_H
#define ET_LANE_VEC_LANES_H

#include "lane/vec.h"

#include <stddef.h>

#if ET_LANES >= 4

typedef float vquad __attribute__((vector_size(16)));

enum {
    VECTOR_QUADS = ET_LANES / 4
};

ET_INLINE vfloat vec_join_quads(const vquad quads[VECTOR_QUADS])
{
#if ET_LANES == 16
    __m512 joined = _mm512_castps128_ps512(quads[0]);
    joined = _mm512_insertf32x4(joined, quads[1], 1);
    joined = _mm512_insertf32x4(joined, quads[2], 2);
    return _mm512_insertf32x4(joined, quads[3], 3);
#elif ET_LANES == 8
    return _mm256_insertf128_ps(_mm256_castps128_ps256(quads[0]), quads[1], 1);
#else
    return quads[0];
#endif
}

/* vec_gather, for indices that have lain in memory for a while. Plain loads beat the gather instructions. */
ET_INLINE vfloat vec_load_each(const float *base, const int32_t *index)
{
    vquad quads[VECTOR_QUADS];
    ET_UNROLL
    for (int i = 0; i < VECTOR_QUADS; i++, index += 4)
        quads[i] = (vquad){base[(uint32_t)index[0]], base[(uint32_t)index[1]], base[(uint32_t)index[2]],
                           base[(uint32_t)index[3]]};
    return vec_join_quads(quads);
}

#endif

enum {
    MAX_RUN_VECTORS = 16
};

/* Sorts a run of values by the lowest `bits` bits of their place in it, keeping their order otherwise. */
ET_INLINE void vint_deinterleave(vint *run, ptrdiff_t vectors, int bits)
{
    ET_UNROLL
    for (int bit = 0; bit < bits; bit++) {
        vint from[MAX_RUN_VECTORS];
        ET_UNROLL
        for (ptrdiff_t i = 0; i < vectors; i++)
            from[i] = run[i];
        ET_UNROLL
        for (ptrdiff_t i = 0; i < vectors / 2; i++) {
            run[i] = vint_even(from[2 * i], from[2 * i + 1]);
            run[i + vectors / 2] = vint_odd(from[2 * i], from[2 * i + 1]);
        }
    }
}

/* The inverse. */
ET_INLINE void vint_interleave(vint *run, ptrdiff_t vectors, int bits)
{
    ET_UNROLL
    for (int bit = 0; bit < bits; bit++) {
        vint from[MAX_RUN_VECTORS];
        ET_UNROLL
        for (ptrdiff_t i = 0; i < vectors; i++)
            from[i] = run[i];
        ET_UNROLL
        for (ptrdiff_t i = 0; i < vectors / 2; i++)
            vint_zip(from[i], from[i + vectors / 2], &run[2 * i]);
    }
}

/* The greatest of each `vectors` neighbouring values in a run of so many vectors, which is a power of two. It
 * overwrites the run. No value may be NaN. */
ET_INLINE vfloat vec_greatest_of_each(vfloat *run, ptrdiff_t vectors)
{
    ET_UNROLL
    for (ptrdiff_t count = vectors / 2; count > 0; count /= 2) {
        ET_UNROLL
        for (ptrdiff_t i = 0; i < count; i++) {
            const vint a = (vint)run[2 * i], b = (vint)run[2 * i + 1];
            run[i] = vec_max((vfloat)vint_even(a, b), (vfloat)vint_odd(a, b));
        }
    }
    return run[0];
}

#endif
