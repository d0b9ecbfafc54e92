/* What masked_albedo() of albedo.glsl reads of a fragment. albedo.c has the rest. */
#ifndef ET_PASS_GBUFFER_ALBEDO_H
#define ET_PASS_GBUFFER_ALBEDO_H

#include "raster/fragment_inl.h"

typedef struct albedo_varyings {
    vfloat color[4], uv[2];
    vfloat steps[2][2]; /* dFdx(uv) and dFdy(uv), but for their signs */
} albedo_varyings;

/* Which of those a draw reads. */
enum {
    READS_COLOR = 1,
    READS_UV = 2,
    READS_STEPS = 4
};

ET_INLINE unsigned albedo_reads(const et_draw *draw)
{
    return (draw->mesh.colors.data ? READS_COLOR : 0U) | (draw->texture ? READS_UV : 0U) |
           (draw->texture && et_texture_has_two_filters(draw->texture) ? READS_STEPS : 0U);
}

/* That of the other pixel of the pair. */
ET_INLINE vfloat partner_coordinate(vfloat coordinate)
{
    return coordinate + vec_from_int(1 - 2 * (vec_truncate(coordinate) & 1));
}

/* Colour is found from `first_channel` on. A step is taken on the pixel's own triangle's planes. */
ET_INLINE void albedo_varyings_find(const fragments *pixels, owner_mix mix, unsigned reads, int first_channel,
                                    albedo_varyings *varyings)
{
    for (int channel = first_channel; channel < 4 && reads & READS_COLOR; channel++)
        varyings->color[channel] = fragments_varying(pixels, mix, ET_VARYING_COLOR + channel);
    if (!(reads & READS_UV))
        return;
    const vplane u = fragments_vplane(pixels, mix, 1 + ET_VARYING_UV),
                 v = fragments_vplane(pixels, mix, 2 + ET_VARYING_UV);
    varyings->uv[0] = plane_at(u, pixels->x, pixels->y) * pixels->w;
    varyings->uv[1] = plane_at(v, pixels->x, pixels->y) * pixels->w;
    if (!(reads & READS_STEPS))
        return;
    const vplane q = fragments_vplane(pixels, mix, 0);
    ET_UNROLL
    for (int is_up = 0; is_up < 2; is_up++) {
        const vfloat x = is_up ? pixels->x : partner_coordinate(pixels->x),
                     y = is_up ? partner_coordinate(pixels->y) : pixels->y, w = 1.0f / plane_at(q, x, y);
        varyings->steps[is_up][0] = plane_at(u, x, y) * w - varyings->uv[0];
        varyings->steps[is_up][1] = plane_at(v, x, y) * w - varyings->uv[1];
    }
}

/* It is right in the lanes that the draw owns. */
void ET_VARIANT(et_albedo)(const albedo_varyings *varyings, const et_draw *draw, et_unorm_rule rule,
                           vpixel *albedo);

/* The albedo of pixels that may be of several draws. Those of the background keep what `albedo` holds. */
ET_INLINE void albedo_of_draws(const et_raster *raster, vint ids, const albedo_varyings *varyings,
                               vpixel *albedo)
{
    for (unsigned left = mask_bits(vint_less(vint_splat(0), ids)); left;) {
        const int32_t id = ids[__builtin_ctz(left)];
        const vmask owned = vint_equal(ids, vint_splat(id));
        left &= ~mask_bits(owned);
        vpixel own;
        ET_VARIANT(et_albedo)
        (varyings, &raster->request.scene->draws[id - 1], raster->conversion.unorm, &own);
        *albedo = pixel_select(owned, own, *albedo);
    }
}

#endif
