/* Normals from the positions of neighbouring pixels. Every normal.source takes the triangle of the pixel, one
 * neighbour in its row and one in its column; they differ in which. The twin is in surface.glsl. */
#ifndef ET_PASS_SURFACE_DIFFERENCES_H
#define ET_PASS_SURFACE_DIFFERENCES_H

#include "pass/surface.h"

/* The pixels whose normals are wanted, and the buffer that their positions come from. */
typedef struct surface_pixels {
    const et_pass_call *call;
    et_buffer buffer;
    lane_place at;
    const surface_sampler *sampler;
    const struct surface_window *window; /* the shortcut's alone */
} surface_pixels;

/* surface_differences.c reads these from the buffer, and surface_run.c from a window that it has decoded. A
 * texel is whatever the other two need: that of the pixel `offset` along the axis, clamped. Its depth is as
 * stored, or the view z of a position. */
ET_INLINE lane3 texel_along(const surface_pixels *pixels, int axis, int offset);
ET_INLINE lane3 texel_position(const surface_pixels *pixels, lane3 texel);
ET_INLINE lane texel_depth(const surface_pixels *pixels, lane3 texel, int axis, int offset);

ET_INLINE vint coordinate_along(const surface_pixels *pixels, int axis)
{
    return axis ? vint_splat(pixels->at.y) : place_columns(pixels->at);
}

/* The pixels between each one and the far edge of the target. */
ET_INLINE vint pixels_after(const surface_pixels *pixels, int axis)
{
    const et_size target = target_size(pixels->call, pixels->sampler);
    return (axis ? target.height : target.width) - 1 - coordinate_along(pixels, axis);
}

/* How badly the neighbour, `offset` along the axis, continues the pixel's own surface. */
ET_INLINE lane discontinuity(const surface_pixels *pixels, lane3 own, lane3 next, int axis, int offset)
{
    const et_normal_source source = pixels->call->settings->normal.source;
    if (source == ET_NORMAL_FROM_PLANAR) {
        const lane beyond = texel_depth(pixels, texel_along(pixels, axis, 2 * offset), axis, 2 * offset);
        return lane_abs(lane_add3(lane_scale(texel_depth(pixels, next, axis, offset), 2), lane_neg(beyond),
                                  lane_neg(texel_depth(pixels, own, axis, 0))));
    }
    const lane3 step = lane3_sub(texel_position(pixels, next), texel_position(pixels, own));
    return source == ET_NORMAL_FROM_NEARER ? lane_abs(step.z) : lane3_length_squared(step);
}

/* The texels on either side of the pixel along one axis, and which of them gives the difference. */
typedef struct neighbours {
    lane3 before, after;
    lane_mask takes_before;
} neighbours;

ET_INLINE neighbours neighbours_along(const surface_pixels *pixels, lane3 own, int axis, bool chooses)
{
    const vint coordinate = coordinate_along(pixels, axis), zero = vint_splat(0);
    vmask must = vint_equal(pixels_after(pixels, axis), zero);
    if (pixels->call->settings->normal.source == ET_NORMAL_FROM_QUAD)
        must = mask_or(must, vint_less(zero, coordinate & 1));
    neighbours sides = {own, own, lane_known(must)};
    if (chooses || mask_any(must))
        sides.before = texel_along(pixels, axis, -1);
    if (!mask_all(must))
        sides.after = texel_along(pixels, axis, 1);
    if (!chooses)
        return sides;
    lane_mask is_better = lane_less(discontinuity(pixels, own, sides.before, axis, -1),
                                    discontinuity(pixels, own, sides.after, axis, 1));
#if ET_RANGE
    /* Shaders differ in what they read two pixels on, where that is beyond the edge. */
    if (pixels->call->settings->normal.source == ET_NORMAL_FROM_PLANAR) {
        const vmask is_open = vint_less(vint_min(coordinate, pixels_after(pixels, axis)), vint_splat(2));
        is_better =
            (lane_mask){mask_and(is_better.surely, mask_not(is_open)), mask_or(is_better.possibly, is_open)};
    }
#endif
    sides.takes_before =
        lane_or(sides.takes_before, lane_and(lane_known(vint_less(zero, coordinate)), is_better));
    return sides;
}

/* normalize(cross(beside - centre, above - centre)) * facing */
ET_INLINE lane3 triangle_normal(const surface_pixels *pixels, lane3 own, const neighbours sides[2],
                                vmask left, vmask below)
{
    const lane3 texels[3] = {own, lane3_select(lane_known(left), sides[0].before, sides[0].after),
                             lane3_select(lane_known(below), sides[1].before, sides[1].after)};
    const lane3 centre = texel_position(pixels, own);
    lane3 normal = lane3_normalize(lane3_cross(lane3_sub(texel_position(pixels, texels[1]), centre),
                                               lane3_sub(texel_position(pixels, texels[2]), centre)));
#if ET_RANGE
    if (pixels->buffer == ET_BUFFER_DEPTH)
        ET_VARIANT(et_narrow_normal)(pixels->call, texels, &normal);
#endif
    /* Each backward difference turns the normal round, as does each axis that the camera mirrors. */
    const et_camera *camera = &pixels->call->camera;
    const float(*p)[4] = camera->projection.column;
    const vmask turns = mask_or(mask_and(left, mask_not(below)), mask_and(below, mask_not(left)));
    const bool faces_eye = p[0][0] * p[1][1] * camera->row_sign * camera->toward_eye > 0;
    return lane3_select(lane_known(faces_eye ? turns : mask_not(turns)), lane3_neg(normal), normal);
}

#if ET_RANGE

/* Bounds each triangle apart, where the choice of a neighbour is in doubt. */
ET_NOINLINE lane3 normal_between(const surface_pixels *pixels, lane3 own, const neighbours sides[2])
{
    const lane_mask left = sides[0].takes_before, below = sides[1].takes_before;
    const int doubts = (mask_bits(left.surely) != mask_bits(left.possibly)) |
                       (mask_bits(below.surely) != mask_bits(below.possibly)) << 1;
    lane3 hull = own;
    for (int i = 0; i < 4; i++) {
        if (i & ~doubts)
            continue;
        const lane3 normal = triangle_normal(pixels, own, sides, i & 1 ? left.possibly : left.surely,
                                             i & 2 ? below.possibly : below.surely);
        hull = i ? lane3_select((lane_mask){mask_first(0), mask_first(ET_LANES)}, hull, normal) : normal;
    }
    return hull;
}

#else

ET_INLINE lane3 normal_between(const surface_pixels *pixels, lane3 own, const neighbours sides[2])
{
    return triangle_normal(pixels, own, sides, sides[0].takes_before.holds, sides[1].takes_before.holds);
}

#endif

ET_INLINE lane3 normal_from_neighbours(const surface_pixels *pixels, bool chooses)
{
    const lane3 own = texel_along(pixels, 0, 0);
    const neighbours sides[2] = {neighbours_along(pixels, own, 0, chooses),
                                 neighbours_along(pixels, own, 1, chooses)};
    return normal_between(pixels, own, sides);
}

#endif
