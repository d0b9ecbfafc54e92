/* Moves groups of four words between records in memory and vectors that hold one word of each record.
 * A load a record and a transposition are several times as fast as four gather instructions. */
#ifndef ET_RASTER_QUADS_INL_H
#define ET_RASTER_QUADS_INL_H

#include "lane/vec.h"

#include <stddef.h>

#if ET_LANES == 16

/* A vector from the quads at sources[0], sources[step], ..., each moved by `offset` words. */
ET_INLINE vfloat quads_join(const float *const *sources, ptrdiff_t step, ptrdiff_t offset)
{
    vfloat joined = _mm512_broadcast_f32x4(_mm_loadu_ps(sources[0] + offset));
    joined = _mm512_mask_broadcast_f32x4(joined, 0x00f0, _mm_loadu_ps(sources[step] + offset));
    joined = _mm512_mask_broadcast_f32x4(joined, 0x0f00, _mm_loadu_ps(sources[2 * step] + offset));
    return _mm512_mask_broadcast_f32x4(joined, 0xf000, _mm_loadu_ps(sources[3 * step] + offset));
}

#define ET_QUADS_SHUFFLE _mm512_shuffle_ps

#elif ET_LANES == 8

ET_INLINE vfloat quads_join(const float *const *sources, ptrdiff_t step, ptrdiff_t offset)
{
    return _mm256_insertf128_ps(_mm256_castps128_ps256(_mm_loadu_ps(sources[0] + offset)),
                                _mm_loadu_ps(sources[step] + offset), 1);
}

#define ET_QUADS_SHUFFLE _mm256_shuffle_ps

#else

ET_INLINE vfloat quads_join(const float *const *sources, __attribute__((unused)) ptrdiff_t step,
                            ptrdiff_t offset)
{
    return vec_load(sources[0] + offset);
}

#if ET_LANES == 4
#define ET_QUADS_SHUFFLE(a, b, order)                                                                        \
    (vfloat)                                                                                                 \
    {                                                                                                        \
        (a)[(order)&3], (a)[(order) >> 2 & 3], (b)[(order) >> 4 & 3], (b)[(order) >> 6]                      \
    }
#endif

#endif

/* A vector from runs of four words, which start `step` words apart. */
ET_INLINE vint quads_load(const int32_t *words, ptrdiff_t step)
{
    const float *runs[4] = {NULL};
    ET_UNROLL
    for (int run = 0; 4 * run < ET_LANES; run++)
        runs[run] = (const float *)words + run * step;
    return (vint)quads_join(runs, 1, 0);
}

ET_INLINE void quads_store(int32_t *words, ptrdiff_t step, vint value)
{
    ET_UNROLL
    for (ptrdiff_t run = 0; 4 * run < ET_LANES; run++)
        memcpy(words + run * step, (const int32_t *)&value + 4 * run, ET_LANES == 1 ? 4 : 16);
}

/* Writes the chosen lanes one after another, and returns the end. It may overwrite a vector's worth. */
ET_INLINE int32_t *lanes_append(int32_t *list, vmask chosen, vint values)
{
    const unsigned bits = mask_bits(chosen);
#if ET_LANES == 16
    vint_store(list, (vint)_mm512_maskz_compress_epi32(chosen, (__m512i)values));
    return list + __builtin_popcount(bits);
#elif ET_LANES == 8
    static const int32_t set_bits[16][4] = {{0},    {0},       {1},       {0, 1},      {2},    {0, 2},
                                            {1, 2}, {0, 1, 2}, {3},       {0, 3},      {1, 3}, {0, 1, 3},
                                            {2, 3}, {0, 2, 3}, {1, 2, 3}, {0, 1, 2, 3}};
    const float *const orders[2] = {(const float *)set_bits[bits & 15], (const float *)set_bits[bits >> 4]};
    const vfloat packed = _mm256_permutevar_ps((vfloat)values, (__m256i)quads_join(orders, 1, 0));
    quads_store(list, __builtin_popcount(bits & 15), (vint)packed);
    return list + __builtin_popcount(bits);
#else
    ET_UNROLL
    for (int i = 0; i < ET_LANES; i++) {
        *list = values[i];
        list += bits >> i & 1;
    }
    return list;
#endif
}

/* Transposes each 4x4 of words. With one lane there is nothing to move. */
ET_INLINE void quads_transpose(const vfloat in[4], vfloat out[4])
{
#if ET_LANES == 1
    memcpy(out, in, 4 * sizeof *in);
#else
    const vfloat low[2] = {ET_QUADS_SHUFFLE(in[0], in[1], 0x44), ET_QUADS_SHUFFLE(in[2], in[3], 0x44)};
    const vfloat high[2] = {ET_QUADS_SHUFFLE(in[0], in[1], 0xee), ET_QUADS_SHUFFLE(in[2], in[3], 0xee)};
    out[0] = ET_QUADS_SHUFFLE(low[0], low[1], 0x88);
    out[1] = ET_QUADS_SHUFFLE(low[0], low[1], 0xdd);
    out[2] = ET_QUADS_SHUFFLE(high[0], high[1], 0x88);
    out[3] = ET_QUADS_SHUFFLE(high[0], high[1], 0xdd);
#endif
}

/* words[k] gets word `offset + k` of each lane's record. */
ET_INLINE void quads_gather(const float *const records[ET_LANES], ptrdiff_t offset, vfloat words[4])
{
    vfloat quads[4];
    ET_UNROLL
    for (int k = 0; k < 4; k++)
        quads[k] = ET_LANES == 1 ? quads_join(records, 0, offset + k) : quads_join(records + k, 4, offset);
    quads_transpose(quads, words);
}

/* Four vectors, turned so that each lane's words lie together. */
typedef struct lane_quads {
    vfloat turned[4];
} lane_quads;

ET_INLINE void quads_turn(vfloat a, vfloat b, vfloat c, vfloat d, lane_quads *quads)
{
    quads_transpose((const vfloat[]){a, b, c, d}, quads->turned);
}

ET_INLINE void quads_copy_lane(const lane_quads *quads, int lane_index, void *target)
{
    const size_t word = (size_t)(lane_index & 3) * ET_LANES + (size_t)(lane_index & ~3);
    memcpy(target, (const char *)quads + word * sizeof(float), 4 * sizeof(float));
}

/* The inverse of mask_bits. Higher bits are ignored. */
ET_INLINE vmask mask_of_bits(unsigned bits)
{
#if ET_LANES == 16
    return (vmask)bits;
#else
    return vint_less(vint_splat(0), vint_splat((int32_t)bits) & vint_splat(1) << vint_ramp());
#endif
}

/* Visits the set bits of a mask, lowest first. */
/* NOLINTBEGIN(bugprone-macro-parentheses): `index` is a name being declared */
#define ET_EACH_BIT(index, bits)                                                                             \
    for (unsigned index##_left = (bits), index;                                                              \
         index##_left && (index = (unsigned)__builtin_ctz(index##_left), 1);                                 \
         index##_left &= index##_left - 1)
/* NOLINTEND(bugprone-macro-parentheses) */

#endif
