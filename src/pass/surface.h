/* Reads the G-buffer's view-space positions and normals, in whatever convention they are stored.
 * The twin is surface.glsl. */
#ifndef ET_PASS_SURFACE_H
#define ET_PASS_SURFACE_H

#include "pass/surface_point.h"

/* For every normal.source but the buffer (surface_differences.c). */
lane3 ET_VARIANT(et_normal_from_positions)(const et_pass_call *call, lane_place at,
                                           const surface_sampler *sampler);

/* Narrows the range of the normal of three surface_texels of depth (surface_range.c). */
void ET_VARIANT(et_narrow_normal)(const et_pass_call *call, const lane3 texels[3], lane3 *normal);

ET_INLINE lane octahedral_unfold(lane value, lane fold)
{
    return lane_select(lane_less_equal(lane_const(0), value), lane_sub(value, fold), lane_add(value, fold));
}

ET_INLINE lane3 normal_unpack(const et_pass_call *call, lane3 stored)
{
    const et_normal_settings *settings = &call->settings->normal;
    lane3 normal = stored;
    if (settings->encoding == ET_NORMAL_UNSIGNED || settings->encoding == ET_NORMAL_OCTAHEDRAL_UNSIGNED)
        normal = lane3_remap(stored, 2, -1);
    if (settings->encoding == ET_NORMAL_OCTAHEDRAL || settings->encoding == ET_NORMAL_OCTAHEDRAL_UNSIGNED) {
        const lane z = lane_sub(lane_const(1), lane_add(lane_abs(normal.x), lane_abs(normal.y)));
        const lane fold = lane_at_least(lane_neg(z), 0);
        normal =
            lane3_normalize((lane3){octahedral_unfold(normal.x, fold), octahedral_unfold(normal.y, fold), z});
    }
    return settings->space == ET_SPACE_WORLD ? lane3_rotate(&call->camera.view, normal) : normal;
}

ET_NOINLINE lane3 normal_decode(const et_pass_call *call, lane3 stored)
{
    return normal_unpack(call, stored);
}

/* A texel of the normal buffer as a view-space vector. It is not made unit again. */
ET_INLINE lane3 normal_from_texel(const et_pass_call *call, lane3 stored)
{
    const et_normal_settings *settings = &call->settings->normal;
    return settings->encoding == ET_NORMAL_SIGNED && settings->space == ET_SPACE_VIEW
               ? stored
               : normal_decode(call, stored);
}

/* Whether normals are simply what their buffer holds. */
ET_INLINE bool normals_are_plain(const et_pass_call *call)
{
    const et_normal_settings *settings = &call->settings->normal;
    return settings->source == ET_NORMAL_FROM_BUFFER && settings->encoding == ET_NORMAL_SIGNED &&
           settings->space == ET_SPACE_VIEW;
}

ET_INLINE lane3 surface_normal_at(const et_pass_call *call, lane_place at, const surface_sampler *sampler)
{
    if (call->settings->normal.source != ET_NORMAL_FROM_BUFFER)
        return ET_VARIANT(et_normal_from_positions)(call, at, sampler);
    return normal_from_texel(call, texel_under(call, ET_BUFFER_NORMAL, at, sampler));
}

#endif
