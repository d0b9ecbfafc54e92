/* masked_albedo() of albedo.glsl, whose discard is the rasterizer's. A texture is sampled as llvmpipe does
 * in lp_bld_sample_aos.c of Mesa 22.3.6: in 8-bit integers, unless it is sRGB, has two filters or is
 * mirrored. */
#include "pass/gbuffer/albedo.h"

#include "pass/gbuffer/texels_fast.h"
#include "pass/geometry_inl.h"

#include <stdlib.h>

/* Whether each texel is a word whose index fits a lane. */
ET_INLINE bool is_indexable(const et_image *image)
{
    return ((uintptr_t)image->data | (uintptr_t)image->stride) % sizeof(float) == 0 &&
           labs(image->stride) < 1 << 18;
}

ET_INLINE vint texels_fetch(const et_image *image, vint x, vint y)
{
    if (is_indexable(image))
        return (vint)vec_gather(image->data, y * (int32_t)(image->stride / 4) + x);
    int32_t texels[ET_LANES];
    for (int i = 0; i < ET_LANES; i++)
        memcpy(&texels[i], pixel_address(image, x[i], y[i], sizeof *texels), sizeof *texels);
    return vint_load(texels);
}

/* llvmpipe's curve is the cubic of lp_bld_format_srgb.c, which is within half a code of the true one. */
ET_INLINE vfloat srgb_code_decode(vint code, et_unorm_rule rule)
{
    if (rule == ET_UNORM_D3D11)
        return srgb_to_linear(code_normalise(code, 255, rule));
    const vfloat x = vec_from_int(code), square = x * x;
    const vfloat even = vec_fma(square, vec_splat(0.6935f / (255.0f * 255.0f)), vec_splat(0.0023f));
    const vfloat odd =
        vec_fma(square, vec_splat(0.3012f / (255.0f * 255.0f * 255.0f)), vec_splat(0.0030f / 255.0f));
    return vec_select(vec_less_equal(x, vec_splat(15)), x * (1.0f / (12.6f * 255.0f)), vec_fma(odd, x, even));
}

ET_INLINE vfloat texel_channel(vint texels, int channel, bool is_srgb, et_unorm_rule rule)
{
    const vint code = texels >> 8 * channel & 0xff;
    return is_srgb && channel < 3 ? srgb_code_decode(code, rule) : code_normalise(code, 255, rule);
}

/* Here and below, only the channels from `first_channel` on are found. */
ET_INLINE void texels_decode(vint texels, bool is_srgb, et_unorm_rule rule, int first_channel, vpixel *sample)
{
    ET_UNROLL
    for (int channel = first_channel; channel < 4; channel++)
        sample->channel[channel] = texel_channel(texels, channel, is_srgb, rule);
}

ET_INLINE void texels_blend(const vint texels[4], vfloat across, vfloat up, bool in_bytes, bool is_srgb,
                            et_unorm_rule rule, int first_channel, vpixel *sample)
{
    ET_UNROLL
    for (int channel = first_channel; channel < 4; channel++) {
        vfloat values[4];
        ET_UNROLL
        for (int i = 0; i < 4; i++)
            values[i] = in_bytes ? vec_from_int(texels[i] >> 8 * channel & 0xff)
                                 : texel_channel(texels[i], channel, is_srgb, rule);
        const vfloat blend =
            linear_blend(linear_blend(values[0], values[1], across, in_bytes, rule),
                         linear_blend(values[2], values[3], across, in_bytes, rule), up, in_bytes, rule);
        sample->channel[channel] = in_bytes ? code_normalise(vec_truncate(blend), 255, rule) : blend;
    }
}

ET_INLINE void texture_sample(const et_texture *texture, et_filter filter, vfloat u, vfloat v,
                              et_unorm_rule rule, int first_channel, vpixel *sample)
{
    const et_image *image = &texture->image;
    const bool is_srgb = image->format == ET_FORMAT_RGBA8_SRGB;
    const bool in_bytes = !is_srgb && !et_texture_has_two_filters(texture) &&
                          texture->wrap_u != ET_WRAP_MIRROR && texture->wrap_v != ET_WRAP_MIRROR;
    et_wrap wrap_u = texture->wrap_u, wrap_v = texture->wrap_v;
    u = mirror_fold(u, &wrap_u);
    v = mirror_fold(v, &wrap_v);
    if (filter == ET_FILTER_NEAREST) {
        texels_decode(texels_fetch(image, nearest_texel(u, image->width, wrap_u),
                                   nearest_texel(v, image->height, wrap_v)),
                      is_srgb, rule, first_channel, sample);
        return;
    }
    const texel_pair x = linear_pair(u, image->width, wrap_u, in_bytes),
                     y = linear_pair(v, image->height, wrap_v, in_bytes);
    vint texels[4];
    if (!is_indexable(image) || !texels_try_pairs(image, (int32_t)(image->stride / 4), x, y, texels)) {
        ET_UNROLL
        for (int i = 0; i < 4; i++)
            texels[i] = texels_fetch(image, i % 2 ? x.second : x.first, i / 2 ? y.second : y.first);
    }
    if (in_bytes && !ET_FIRST_VARIANT)
        texels_decode(texels_blend_bytes(texels, x.weight, y.weight, rule), false, rule, first_channel,
                      sample);
    else if (in_bytes)
        texels_blend(texels, x.weight, y.weight, true, false, rule, first_channel, sample);
    else if (is_srgb && rule != ET_UNORM_D3D11) /* the usual texture, without tests for the others */
        texels_blend(texels, x.weight, y.weight, false, true, ET_UNORM_MESA, first_channel, sample);
    else
        texels_blend(texels, x.weight, y.weight, false, is_srgb, rule, first_channel, sample);
}

/* Whether a pixel's step spans more than a texel. */
ET_INLINE vmask spans_texels(const vfloat step[2], const et_image *image)
{
    const vfloat u = step[0] * (float)image->width, v = step[1] * (float)image->height;
    return vec_less(vec_splat(1), u * u + v * v);
}

ET_INLINE vpixel base_color(const albedo_varyings *varyings, const et_texture *texture, et_unorm_rule rule,
                            int first_channel)
{
    vmask is_minified = mask_first(0);
    if (et_texture_has_two_filters(texture))
        is_minified = mask_or(spans_texels(varyings->steps[0], &texture->image),
                              spans_texels(varyings->steps[1], &texture->image));
    const int first = mask_all(is_minified), last = mask_any(is_minified);
    vpixel color = {{{0}}};
    for (int minifies = first; minifies <= last; minifies++) {
        vpixel sample = {{{0}}};
        texture_sample(texture, minifies ? texture->min_filter : texture->filter, varyings->uv[0],
                       varyings->uv[1], rule, first_channel, &sample);
        color = minifies == first ? sample : pixel_select(is_minified, sample, color);
    }
    return color;
}

ET_INLINE vpixel albedo_of(const albedo_varyings *varyings, const et_draw *draw, et_unorm_rule rule,
                           int first_channel)
{
    vpixel albedo = pixel_splat(draw->color);
    if (draw->mesh.colors.data) {
        ET_UNROLL
        for (int channel = first_channel; channel < 4; channel++)
            albedo.channel[channel] *= varyings->color[channel];
    }
    if (!draw->texture)
        return albedo;
    const vpixel sample = base_color(varyings, draw->texture, rule, first_channel);
    ET_UNROLL
    for (int channel = first_channel; channel < 4; channel++)
        albedo.channel[channel] *= sample.channel[channel];
    return albedo;
}

void ET_VARIANT(et_albedo)(const albedo_varyings *varyings, const et_draw *draw, et_unorm_rule rule,
                           vpixel *albedo)
{
    *albedo = albedo_of(varyings, draw, rule, 0);
}

unsigned ET_VARIANT(et_alpha_mask)(const fragments *pixels, const et_draw *draw, et_unorm_rule rule)
{
    albedo_varyings varyings = {0};
    albedo_varyings_find(pixels, ONE_OWNER, albedo_reads(draw), 3, &varyings);
    return mask_bits(
        mask_not(vec_less(albedo_of(&varyings, draw, rule, 3).channel[3], vec_splat(draw->alpha_cutoff))));
}
