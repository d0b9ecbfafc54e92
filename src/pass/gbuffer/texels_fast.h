/* The shortcuts of a LINEAR sample in albedo.c.
 *
 * - Except at a texture's sides, the two texels of a row lie together, and a load for each lane is faster
 * than two gathers.
 * - A blend of bytes is integer arithmetic, of which only the low 16 bits matter, so a lane holds two
 * channels. */
#ifndef ET_PASS_GBUFFER_TEXELS_FAST_H
#define ET_PASS_GBUFFER_TEXELS_FAST_H

#include "raster/quads_inl.h"
#include "sample/sampler.h"

/* For an image of words, whose rows are `pitch` of them apart. False if it declines. */
ET_INLINE bool texels_try_pairs(const et_image *image, int32_t pitch, texel_pair x, texel_pair y,
                                vint texels[4])
{
    if (ET_FIRST_VARIANT || !mask_all(mask_and(vint_equal(x.first + 1, x.second),
                                               vint_less(x.first, vint_splat(image->width - 3)))))
        return false;
    int32_t offsets[2][ET_LANES];
    vint_store(offsets[0], y.first * pitch + x.first);
    vint_store(offsets[1], y.second * pitch + x.first);
    __asm__("" : "+m"(offsets)); /* loads are cheaper than taking lanes out of a vector */
    ET_UNROLL
    for (ptrdiff_t row = 0; row < 2; row++) {
        const float *firsts[ET_LANES];
        ET_UNROLL
        for (int i = 0; i < ET_LANES; i++)
            firsts[i] = (const float *)image->data + offsets[row][i];
        vfloat words[4];
        quads_gather(firsts, 0, words);
        texels[2 * row] = (vint)words[0];
        texels[2 * row + 1] = (vint)words[1];
    }
    return true;
}

typedef uint16_t vshorts __attribute__((vector_size(sizeof(vint))));

/* linear_blend in bytes. The weight is in 256ths. */
ET_INLINE vshorts shorts_blend(vshorts a, vshorts b, vshorts weight, et_unorm_rule rule)
{
    const vshorts step = weight * (b - a);
    return (a + ((rule == ET_UNORM_MESA_26 ? step + 127 + (step >> 8 & 1) : step + 128) >> 8)) & 0xff;
}

/* The blend of four rgba8 texels, as another. */
ET_INLINE vint texels_blend_bytes(const vint texels[4], vfloat across, vfloat up, et_unorm_rule rule)
{
    const vint x = vec_truncate(across * 256.0f), y = vec_truncate(up * 256.0f);
    const vshorts weights[2] = {(vshorts)(x | x << 16), (vshorts)(y | y << 16)};
    vshorts blend = {0};
    ET_UNROLL
    for (int shift = 0; shift <= 8; shift += 8) {
        vshorts pairs[4];
        ET_UNROLL
        for (int i = 0; i < 4; i++)
            pairs[i] = shift ? (vshorts)texels[i] >> 8 : (vshorts)texels[i] & 0xff;
        blend |= shorts_blend(shorts_blend(pairs[0], pairs[1], weights[0], rule),
                              shorts_blend(pairs[2], pairs[3], weights[0], rule), weights[1], rule)
                 << shift;
    }
    return (vint)blend;
}

#endif
