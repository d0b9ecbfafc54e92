/* Runs the formula of surface_differences.h, reading every neighbour from its buffer. */
#include "pass/surface_differences.h"

ET_INLINE clamped_place place_along(const surface_pixels *pixels, int axis, int offset)
{
    return place_clamped(pixels->at, axis ? 0 : offset, axis ? offset : 0,
                         target_size(pixels->call, pixels->sampler));
}

ET_INLINE lane3 texel_along(const surface_pixels *pixels, int axis, int offset)
{
    const clamped_place place = place_along(pixels, axis, offset);
    return lane3_clamped(place, surface_texel(pixels->call, pixels->buffer, place.at, pixels->sampler));
}

ET_INLINE lane3 texel_position(const surface_pixels *pixels, lane3 texel)
{
    return surface_point_of(pixels->call, pixels->buffer, texel).position;
}

ET_INLINE lane texel_depth(const surface_pixels *pixels, lane3 texel, __attribute__((unused)) int axis,
                           __attribute__((unused)) int offset)
{
    return pixels->buffer == ET_BUFFER_DEPTH ? texel.z : texel_position(pixels, texel).z;
}

/* With constants, each case compiles without the others' branches. */
ET_NOINLINE lane3 own_triangle_normal(const et_pass_call *call, lane_place at, const surface_sampler *sampler)
{
    const bool chooses = call->settings->normal.source > ET_NORMAL_FROM_QUAD;
    if (ET_RANGE || ET_LANES < 8)
        return normal_from_neighbours(&(surface_pixels){call, surface_buffer(call), at, sampler, NULL},
                                      chooses);
    const surface_pixels of_position = {call, ET_BUFFER_POSITION, at, sampler, NULL},
                         of_depth = {call, ET_BUFFER_DEPTH, at, sampler, NULL};
    if (has_position_buffer(call))
        return chooses ? normal_from_neighbours(&of_position, true)
                       : normal_from_neighbours(&of_position, false);
    return chooses ? normal_from_neighbours(&of_depth, true) : normal_from_neighbours(&of_depth, false);
}

#if ET_RANGE

/* Whether the pixel, `offset` from each one along the axis, is in its quad and in such a line of it. */
ET_INLINE vmask is_in_quad_line(const surface_pixels *pixels, int axis, int offset, quad_line line)
{
    const vint place = (coordinate_along(pixels, axis) & 1) + offset;
    if (line == QUAD_OWN)
        return mask_first(offset ? 0 : ET_LANES);
    return vint_equal(place, vint_clamp(place, line == QUAD_SECOND, line != QUAD_FIRST));
}

/* The differences along one row and one column of a quad are those of the pixel where the two meet. They are
 * undefined if a pixel of the quad has left early, as one on the background may. */
ET_NOINLINE lane3 quad_normal(const surface_pixels *pixels)
{
    const surface_sampler sampler = sampler_or_nearest(pixels->call, pixels->sampler);
    const bool leaves_early =
        !pixels->sampler || pixels->call->settings->ssao.background_pixels == ET_BACKGROUND_PIXELS_ONE;
    lane3 hull = lane3_splat(lane_const(0));
    vmask seen = mask_first(0), has_left = mask_first(0);
    for (int i = 0; i < 9; i++) {
        const int dx = i % 3 - 1, dy = i / 3 - 1;
        const vmask in_quad = mask_and(is_in_quad_line(pixels, 0, dx, QUAD_EITHER),
                                       is_in_quad_line(pixels, 1, dy, QUAD_EITHER));
        const vmask meets = mask_and(is_in_quad_line(pixels, 0, dx, sampler.quad[0]),
                                     is_in_quad_line(pixels, 1, dy, sampler.quad[1]));
        const clamped_place place = place_clamped(pixels->at, dx, dy, sampler.target);
        if (leaves_early && mask_any(in_quad)) {
            const lane_mask is_background = surface_point_at(pixels->call, place.at, &sampler).is_background;
            const lane flag = lane_clamped(place, lane_select(is_background, lane_const(1), lane_const(0)));
            has_left = mask_or(has_left, mask_and(in_quad, vec_less(vec_splat(0), flag.upper)));
        }
        if (!mask_any(meets))
            continue;
        const lane3 normal = lane3_clamped(place, own_triangle_normal(pixels->call, place.at, &sampler));
        hull = lane3_select((lane_mask){mask_and(meets, mask_not(seen)), meets}, normal, hull);
        seen = mask_or(seen, meets);
    }
    return lane3_select(lane_known(has_left), lane3_splat(lane_const(NAN)), hull);
}

/* Shaders differ in what they read beyond the edge, so a normal that needs such a pixel is undefined. */
ET_INLINE vmask needs_pixel_beyond(const surface_pixels *pixels, int axis)
{
    const et_normal_source source = pixels->call->settings->normal.source;
    const vint before = coordinate_along(pixels, axis), after = pixels_after(pixels, axis);
    if (source == ET_NORMAL_FROM_QUAD)
        return vint_equal(after | (before & 1), vint_splat(0));
    return vint_less(vint_min(before, after), vint_splat(1));
}

#endif

lane3 ET_VARIANT(et_normal_from_positions)(const et_pass_call *call, lane_place at,
                                           const surface_sampler *sampler)
{
#if ET_RANGE
    const et_normal_source source = call->settings->normal.source;
    const surface_pixels pixels = {call, surface_buffer(call), at, sampler, NULL};
    if (source != ET_NORMAL_FROM_DEPTH)
        return lane3_select(
            lane_known(mask_or(needs_pixel_beyond(&pixels, 0), needs_pixel_beyond(&pixels, 1))),
            lane3_splat(lane_const(NAN)),
            source == ET_NORMAL_FROM_QUAD ? quad_normal(&pixels) : own_triangle_normal(call, at, sampler));
#endif
    return own_triangle_normal(call, at, sampler);
}
