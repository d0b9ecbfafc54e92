/* A shortcut of a clamped LINEAR sample at each pixel of a larger target, on exact values. A vector's taps
 * lie within one vector of each of two rows, and need no gather. Each row's and each column's weight is
 * worked out once. */
#ifndef ET_PASS_ENLARGE_FAST_H
#define ET_PASS_ENLARGE_FAST_H

#include "pass/kernel.h"

/* linear_pair of each column or row of the target. */
typedef struct enlarged_axis {
    int32_t *first, *second;
    float *weight;
} enlarged_axis;

typedef struct enlargement {
    enlarged_axis across, up;
} enlargement;

/* Whether the taps of 4 pixels or more span no more texels than that. */
ET_INLINE bool can_enlarge(const et_image *image, et_size target)
{
    return !ET_RANGE && 5 * image->width <= 3 * target.width;
}

ET_NOINLINE bool enlarged_axis_make(et_context *context, int texels, int pixels, bool in_bytes,
                                    enlarged_axis *axis)
{
    const int count = pixels + ET_LANES;
    const size_t room = (size_t)count + ET_LANES;
    int32_t *indices = et_scratch(context, 2 * room * sizeof *indices);
    float *weights = et_scratch(context, room * sizeof *weights);
    if (!indices || !weights)
        return false;
    *axis = (enlarged_axis){indices, indices + room, weights};
    for (int i = 0; i < count; i += ET_LANES) {
        const lane coordinate = place_u((lane_place){i, 0, ET_LANES}, pixels);
        const texel_pair pair = linear_pair(lane_lower(coordinate), texels, ET_WRAP_CLAMP, in_bytes);
        vint_store(axis->first + i, pair.first);
        vint_store(axis->second + i, pair.second);
        vec_store(axis->weight + i, pair.weight);
    }
    return true;
}

/* False if memory ran out. */
ET_INLINE bool enlargement_make(et_context *context, const et_image *image, et_size target, enlargement *made)
{
    const bool in_bytes = filters_in_bytes(image->format);
    return enlarged_axis_make(context, image->width, target.width, in_bytes, &made->across) &&
           enlarged_axis_make(context, image->height, target.height, in_bytes, &made->up);
}

/* Only the channels from `first_channel` on are filtered. `usual` is as in pixels_load. */
ET_INLINE lane4 enlarged_sample(const enlargement *axes, const et_slot *slot, et_format usual, lane_place at,
                                int first_channel)
{
    const et_image *image = &slot->image;
    const et_unorm_rule rule = slot->conversion.unorm;
    const int start = axes->across.first[at.x], count = et_min(ET_LANES, image->width - start);
    const vint left = vint_load(axes->across.first + at.x) - start,
               right = vint_load(axes->across.second + at.x) - start;
    const vfloat across = vec_load(axes->across.weight + at.x), up = vec_splat(axes->up.weight[at.y]);
    const vpixel low = pixels_load(image, usual, start, axes->up.first[at.y], count, rule);
    const vpixel high = pixels_load(image, usual, start, axes->up.second[at.y], count, rule);
    const bool in_bytes = filters_in_bytes(image->format);
    vpixel result = {{{0}}};
    ET_UNROLL
    for (int c = first_channel; c < 4; c++) {
        if (c >= et_formats[image->format].channels)
            break;
        const vfloat corners[4] = {vec_permute(low.channel[c], left), vec_permute(low.channel[c], right),
                                   vec_permute(high.channel[c], left), vec_permute(high.channel[c], right)};
        result.channel[c] = linear_filter(corners, across, up, in_bytes, rule);
    }
    return texel_lanes(slot, result, result);
}

#endif
