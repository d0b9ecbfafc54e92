/* What a tap reads from the planes of z, in steps that a pipeline can keep apart. */
#ifndef ET_PASS_SSAO_TEXELS_H
#define ET_PASS_SSAO_TEXELS_H

#include "pass/ssao/ssao_planes.h"

/* One tap of a vector of pixels, on its way through the pipeline. */
typedef struct pending_tap {
#if ET_RANGE
    _Alignas(vfloat) float lower[ET_LANES];
    float upper[ET_LANES];
    int32_t index[ET_LANES], first_row[ET_LANES], more_columns[ET_LANES], more_rows[ET_LANES];
    unsigned ambiguous; /* the lanes that may read more than one texel */
#else
    _Alignas(vint) int32_t index[ET_LANES];
#endif
    lane z; /* the tap's own */
} pending_tap;

/* What the LINEAR filter and the tests of the edge need beyond that. */
typedef struct pending_blend {
    lane u, v;
    lane_mask is_left_out;
    vfloat across, up;
    int32_t second_index[ET_LANES];
} pending_blend;

ET_INLINE bool is_nearest_and_clamped(tap_sampler sampler)
{
    return !sampler.filters && sampler.wrap == ET_WRAP_CLAMP;
}

/* Sampling the plane takes two steps: locate_texels and sampled. The coordinates are ndc +
 * 1, from 0 to 2. Halving is exact, so half of that is the formula's ndc / 2 + 1 / 2 to the last bit, and the
 * halving can be left to a later product. */
#if ET_RANGE

ET_INLINE void locate_texels(const z_planes *planes, pending_tap *tap,
                             __attribute__((unused)) pending_blend *blend, lane twice_u, lane twice_v,
                             tap_sampler sampler)
{
    const lane u = lane_scale(twice_u, 0.5f), v = lane_scale(twice_v, 0.5f);
    if (!is_nearest_and_clamped(sampler)) {
        const lane z = (sampler.filters ? lane_sample_linear(&planes->slot, u, v, sampler.wrap)
                                        : lane_sample_nearest(&planes->slot, u, v, sampler.wrap))
                           .xyz.x;
        vec_store(tap->lower, z.lower);
        vec_store(tap->upper, z.upper);
        return;
    }
    const float reach = planes->slot.allowance.texel;
    const texel_span across = texels_in_reach(u, planes->z.width, ET_WRAP_CLAMP, reach),
                     up = texels_in_reach(v, planes->z.height, ET_WRAP_CLAMP, reach);
    const vint columns = across.last - across.first, rows = up.last - up.first;
    vint_store(tap->index, up.first * planes->z.pitch + across.first);
    vint_store(tap->first_row, up.first);
    vint_store(tap->more_columns, columns);
    vint_store(tap->more_rows, rows);
    tap->ambiguous = mask_bits(vint_less(vint_splat(0), columns | rows));
}

/* Bounds on the texels of a rectangle, for one lane of a tap. */
ET_INLINE void load_hull(const lane_plane *plane, et_rect texels, float *lower, float *upper)
{
    vfloat least = vec_splat(INFINITY), greatest = vec_splat(-INFINITY);
    for (int x = texels.x0; x < texels.x1; x += ET_LANES) {
        const vmask within = mask_first(texels.x1 - x);
        for (int y = texels.y0; y < texels.y1; y++) {
            const lane z = plane_load(plane, x, y);
            least = vec_select(within, vec_min(least, z.lower), least);
            greatest = vec_select(within, vec_max(greatest, z.upper), greatest);
        }
    }
    *lower = vec_least(least);
    *upper = vec_greatest(greatest);
}

/* The usual case of that: a lane that holds the first of at most 2x2 texels takes in the others. */
ET_INLINE void load_square(const lane_plane *plane, pending_tap *tap, int i)
{
    const int right = tap->more_columns[i], up = tap->more_rows[i] * plane->pitch;
    const int others[] = {tap->index[i] + right, tap->index[i] + up, tap->index[i] + right + up};
    float lower = tap->lower[i], upper = tap->upper[i];
    ET_UNROLL
    for (int j = 0; j < 3; j++) {
        lower = plane->lower[others[j]] < lower ? plane->lower[others[j]] : lower;
        upper = plane->upper[others[j]] > upper ? plane->upper[others[j]] : upper;
    }
    tap->lower[i] = lower;
    tap->upper[i] = upper;
}

/* Where a tap's place is too uncertain to visit each texel, the coarse plane still bounds what it reads. */
ET_NOINLINE void load_other_texels(const z_planes *planes, pending_tap *tap)
{
    for (unsigned left = tap->ambiguous; left; left &= left - 1) {
        const int i = __builtin_ctz(left), y = tap->first_row[i], x = tap->index[i] - y * planes->z.pitch;
        const int last_x = x + tap->more_columns[i], last_y = y + tap->more_rows[i];
        const int span = et_max(tap->more_columns[i], tap->more_rows[i]);
        if (span == 1)
            load_square(&planes->z, tap, i);
        else if (span < MAX_SPAN_TEXELS)
            load_hull(&planes->z, (et_rect){x, y, last_x + 1, last_y + 1}, &tap->lower[i], &tap->upper[i]);
        else if (span < MAX_SPAN_TEXELS * COARSE)
            load_hull(&planes->coarse,
                      (et_rect){x / COARSE, y / COARSE, last_x / COARSE + 1, last_y / COARSE + 1},
                      &tap->lower[i], &tap->upper[i]);
        else
            tap->lower[i] = tap->upper[i] = NAN;
    }
}

/* Only z is ever sampled here. */
ET_INLINE lane sampled(const z_planes *planes, const lane_plane *plane, pending_tap *tap,
                       __attribute__((unused)) const pending_blend *blend, tap_sampler sampler)
{
    if (is_nearest_and_clamped(sampler)) {
        const lane z = {vec_load_each(plane->lower, tap->index), vec_load_each(plane->upper, tap->index)};
        if (!tap->ambiguous)
            return z;
        vec_store(tap->lower, z.lower);
        vec_store(tap->upper, z.upper);
        load_other_texels(planes, tap);
    }
    return (lane){vec_load(tap->lower), vec_load(tap->upper)};
}

#else

ET_INLINE void locate_texels(const z_planes *planes, pending_tap *tap, pending_blend *blend, lane twice_u,
                             lane twice_v, tap_sampler sampler)
{
    const lane_plane *plane = &planes->z;
    const vfloat u = twice_u.value * 0.5f, v = twice_v.value * 0.5f;
    const float width = (float)plane->width, height = (float)plane->height;
    vint column, row;
    if (sampler.filters) {
        const texel_pair x = linear_pair(u, plane->width, sampler.wrap, false),
                         y = linear_pair(v, plane->height, sampler.wrap, false);
        column = x.first;
        row = y.first;
        blend->across = x.weight;
        blend->up = y.weight;
        vint_store(blend->second_index, y.second * plane->pitch + column);
    } else if (sampler.wrap == ET_WRAP_CLAMP) {
        column = vec_truncate(vec_clamp(twice_u.value * (width / 2), 0, width - 1));
        row = vec_truncate(vec_clamp(twice_v.value * (height / 2), 0, height - 1));
    } else {
        column = nearest_texel(u, plane->width, sampler.wrap);
        row = nearest_texel(v, plane->height, sampler.wrap);
    }
    vint_store(tap->index, row * plane->pitch + column);
}

/* Each texel, and the next in its row. */
ET_INLINE void load_pairs(const float *plane, const int32_t *index, vfloat *texels, vfloat *next)
{
    typedef double vpairs __attribute__((vector_size(sizeof(vquad))));
    vint halves[2];
    ET_UNROLL
    for (int half = 0; half < 2; half++) {
        vquad quads[VECTOR_QUADS];
        ET_UNROLL
        for (int i = 0; i < VECTOR_QUADS; i++, index += 2) {
            double first, second;
            memcpy(&first, plane + (uint32_t)index[0], sizeof first);
            memcpy(&second, plane + (uint32_t)index[1], sizeof second);
            quads[i] = (vquad)(vpairs){first, second};
        }
        halves[half] = (vint)vec_join_quads(quads);
    }
    *texels = (vfloat)vint_even(halves[0], halves[1]);
    *next = (vfloat)vint_odd(halves[0], halves[1]);
}

ET_INLINE lane sampled(__attribute__((unused)) const z_planes *planes, const lane_plane *plane,
                       const pending_tap *tap, const pending_blend *blend, tap_sampler sampler)
{
    if (!sampler.filters)
        return (lane){vec_load_each(plane->lower, tap->index)};
    vfloat corners[4];
    load_pairs(plane->lower, tap->index, &corners[0], &corners[1]);
    load_pairs(plane->lower, blend->second_index, &corners[2], &corners[3]);
    return (lane){linear_filter(corners, blend->across, blend->up, false, ET_UNORM_MESA)};
}

#endif

/* A filter blends the background's own z with its neighbours', so it can be hidden only afterwards. */
ET_INLINE lane occluder_z(const z_planes *planes, pending_tap *tap, const pending_blend *blend,
                          tap_sampler sampler)
{
    const et_pass_call *call = planes->call;
    surface_depth surface;
    if (!ET_RANGE && sampler.blends_world) {
        const lane3 position = {sampled(planes, &planes->world[0], tap, blend, sampler),
                                sampled(planes, &planes->world[1], tap, blend, sampler),
                                sampled(planes, &planes->world[2], tap, blend, sampler)};
        surface = surface_z_of(call, (lane4){position, lane_const(1)});
        surface.z = toward_eye(call, surface.z);
    } else {
        surface.z = sampled(planes, &planes->z, tap, blend, sampler);
        surface.is_background = sampler.filters && call->settings->ssao.tap_depth == ET_TAP_DEPTH_Z
                                    ? lane_equal(surface.z, lane_const(0))
                                    : lane_known(mask_first(0));
    }
    if (sampler.rule == ET_WRAP_BORDER)
        surface = with_border(call, surface, planes->border, blend->u, blend->v);
    return sampler.filters || sampler.rule == ET_WRAP_BORDER
               ? hide_background(call, surface.is_background, surface.z)
               : surface.z;
}

#endif
