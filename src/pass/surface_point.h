/* Reads view-space positions from the G-buffer, in whatever convention they are stored. The twin is the first
 * part of surface.glsl. */
#ifndef ET_PASS_SURFACE_POINT_H
#define ET_PASS_SURFACE_POINT_H

#include "pass/kernel.h"

typedef struct surface_point {
    lane3 position;
    lane_mask is_background;
} surface_point;

/* In a smaller target a pixel's centre may lie on the boundary of two texels, and NEAREST may then read
 * either. This says which the range lane is to take. */
typedef enum tie_break {
    TIE_EITHER,
    TIE_AS_ROUNDED, /* as the exact lane does: by the floor of the coordinate in binary32 */
    TIE_FIRST,
    TIE_SECOND
} tie_break;

/* For columns and for rows, at the target's even pixels and at its odd ones. */
typedef struct texel_ties {
    tie_break of[2][2];
} texel_ties;

/* A driver may take a quad's difference along either of its rows, and either of its columns. This says which
 * the range lane is to take. */
typedef enum quad_line {
    QUAD_EITHER,
    QUAD_OWN, /* as the exact lane does */
    QUAD_FIRST,
    QUAD_SECOND
} quad_line;

/* How a pass whose target has its own size reads the G-buffer. Any other pass gives NULL for this. */
typedef struct surface_sampler {
    et_size target;
    et_filter filter; /* of position and normal; depth is never filtered */
    et_wrap wrap;     /* of position and depth */
    texel_ties position_ties, normal_ties;
    quad_line quad[2]; /* the column, and the row */
} surface_sampler;

ET_INLINE bool has_position_buffer(const et_pass_call *call)
{
    return et_call_image(call, ET_BUFFER_POSITION)->data != NULL;
}

/* The buffer that positions come from. */
ET_INLINE et_buffer surface_buffer(const et_pass_call *call)
{
    return has_position_buffer(call) ? ET_BUFFER_POSITION : ET_BUFFER_DEPTH;
}

ET_INLINE et_size target_size(const et_pass_call *call, const surface_sampler *sampler)
{
    return sampler ? sampler->target : call->size;
}

ET_INLINE bool is_resized(const et_pass_call *call, et_buffer buffer, const surface_sampler *sampler)
{
    return !et_same_size(et_image_size(et_call_image(call, buffer)), target_size(call, sampler));
}

/* The first and the last texel that NEAREST may read under each pixel of the target, along one axis. */
ET_INLINE texel_span texels_under(const et_slot *slot, int axis, lane_place at, et_size target,
                                  const texel_ties *ties)
{
    const int texels = axis ? slot->image.height : slot->image.width;
    const float pixels = (float)(axis ? target.height : target.width);
    const vint pixel = axis ? vint_splat(at.y) : place_columns(at);
    const vfloat centre = vec_from_int(pixel) + 0.5f;
    const tie_break *rule = ties->of[axis];
    if (rule[0] == TIE_AS_ROUNDED || !ET_RANGE) {
        const vint texel = nearest_texel(centre / pixels, texels, ET_WRAP_CLAMP);
        return (texel_span){texel, texel};
    }
    const texel_span span = texels_in_reach(lane_div(lane_exact(centre), lane_const(pixels)), texels,
                                            ET_WRAP_CLAMP, slot->allowance.texel);
    if (rule[0] == TIE_EITHER)
        return span;
    const vint texel =
        vint_select(vint_equal(pixel & 1, vint_splat(0)), rule[0] == TIE_FIRST ? span.first : span.last,
                    rule[1] == TIE_FIRST ? span.first : span.last);
    return (texel_span){texel, texel};
}

ET_INLINE surface_sampler sampler_or_nearest(const et_pass_call *call, const surface_sampler *sampler)
{
    return sampler ? *sampler : (surface_sampler){.target = call->size};
}

ET_NOINLINE lane3 resized_texel_under(const et_pass_call *call, et_buffer buffer, lane_place at,
                                      const surface_sampler *given)
{
    const surface_sampler sampler = sampler_or_nearest(call, given);
    const et_slot *slot = &call->buffers[buffer];
    const et_size target = sampler.target;
    const lane u = place_u(at, target.width), v = place_v(at, target.height);
    if (sampler.filter == ET_FILTER_LINEAR && buffer != ET_BUFFER_DEPTH)
        return lane_sample_linear(slot, u, v, buffer == ET_BUFFER_POSITION ? sampler.wrap : ET_WRAP_CLAMP)
            .xyz;
    const texel_ties *ties = buffer == ET_BUFFER_NORMAL ? &sampler.normal_ties : &sampler.position_ties;
    if (ET_RANGE && ties->of[0][0] == TIE_EITHER)
        return lane_sample_nearest(slot, u, v, ET_WRAP_CLAMP).xyz;
    return lane_gather(slot, texels_under(slot, 0, at, target, ties).first,
                       texels_under(slot, 1, at, target, ties).first)
        .xyz;
}

/* The position, normal or depth under a place in the target. */
ET_INLINE lane3 texel_under(const et_pass_call *call, et_buffer buffer, lane_place at,
                            const surface_sampler *sampler)
{
    if (is_resized(call, buffer, sampler))
        return resized_texel_under(call, buffer, at, sampler);
    return lane_load(&call->buffers[buffer], buffer == ET_BUFFER_DEPTH ? ET_FORMAT_R32F : ET_FORMAT_RGBA16F,
                     at)
        .xyz;
}

ET_INLINE lane_mask depth_is_background(const et_pass_call *call, lane depth)
{
    const lane_mask cleared = lane_equal(depth, lane_const(call->camera.far_depth));
    if (call->settings->depth.encoding == ET_DEPTH_WINDOW)
        return cleared;
    /* Linear depth is also met cleared to 0, or to infinity. */
    return lane_or(lane_equal(depth, lane_const(0)),
                   lane_less_equal(lane_const(call->camera.far_depth), depth));
}

/* View z from a stored depth. */
ET_INLINE lane view_z_from_depth(const et_pass_call *call, lane depth)
{
    const et_depth_settings *settings = &call->settings->depth;
    if (settings->encoding == ET_DEPTH_LINEAR)
        return lane_scale(depth, -call->camera.toward_eye);
    const float(*p)[4] = call->camera.projection.column;
    const lane ndc = settings->range == ET_DEPTH_ZERO_TO_ONE ? depth : lane_remap(depth, 2, -1);
    /* Solves ndc * (p23 z + p33) = p22 z + p32. */
    return lane_div(lane_sub(lane_const(p[3][2]), lane_scale(ndc, p[3][3])),
                    lane_sub(lane_scale(ndc, p[2][3]), lane_const(p[2][2])));
}

/* Solves ndc * w = p[axis][axis] * value + p[2][axis] * z + p[3][axis]. */
ET_INLINE lane unproject_axis(const et_pass_call *call, int axis, lane ndc, lane z, lane w)
{
    const float(*p)[4] = call->camera.projection.column;
    return lane_div(lane_sub(lane_mul(ndc, w), lane_remap(z, p[2][axis], p[3][axis])),
                    lane_const(p[axis][axis]));
}

/* The position at (u, v) whose view z is `z`. */
ET_INLINE lane3 position_from_z(const et_pass_call *call, lane u, lane v, lane z)
{
    const et_camera *camera = &call->camera;
    const lane ndc_x = lane_remap(u, 2, -1), ndc_y = lane_scale(lane_remap(v, 2, -1), camera->row_sign);
    const lane w = lane_remap(z, camera->projection.column[2][3], camera->projection.column[3][3]);
    return (lane3){unproject_axis(call, 0, ndc_x, z, w), unproject_axis(call, 1, ndc_y, z, w), z};
}

/* (floor(uv * size) + 0.5) / size, along one axis of depth. */
ET_NOINLINE lane texel_centre(const et_pass_call *call, int axis, lane_place at, const surface_sampler *given)
{
    const surface_sampler sampler = sampler_or_nearest(call, given);
    const et_slot *depth = &call->buffers[ET_BUFFER_DEPTH];
    const texel_span span = texels_under(depth, axis, at, sampler.target, &sampler.position_ties);
    return lane_div(lane_between(vec_from_int(span.first) + 0.5f, vec_from_int(span.last) + 0.5f),
                    lane_const((float)(axis ? depth->image.height : depth->image.width)));
}

/* What a position is made from: a texel of position, or the u and v of a ray with the depth stored there. */
ET_INLINE lane3 surface_texel(const et_pass_call *call, et_buffer buffer, lane_place at,
                              const surface_sampler *sampler)
{
    const lane3 texel = texel_under(call, buffer, at, sampler);
    if (buffer == ET_BUFFER_POSITION)
        return texel;
    if (is_resized(call, buffer, sampler) && call->settings->depth.ray == ET_RAY_THROUGH_TEXEL)
        return (lane3){texel_centre(call, 0, at, sampler), texel_centre(call, 1, at, sampler), texel.x};
    const et_size target = target_size(call, sampler);
    return (lane3){place_u(at, target.width), place_v(at, target.height), texel.x};
}

/* (view * vec4(point, 1)).xyz */
ET_INLINE lane3 view_transform(const et_pass_call *call, lane3 point)
{
    const et_matrix *view = &call->camera.view;
    return (lane3){lane_transform_row(view, 0, point), lane_transform_row(view, 1, point),
                   lane_transform_row(view, 2, point)};
}

ET_NOINLINE lane3 point_in_view(const et_pass_call *call, lane3 point)
{
    return view_transform(call, point);
}

ET_INLINE surface_point surface_point_of(const et_pass_call *call, et_buffer buffer, lane3 texel)
{
    if (buffer == ET_BUFFER_DEPTH)
        return (surface_point){position_from_z(call, texel.x, texel.y, view_z_from_depth(call, texel.z)),
                               depth_is_background(call, texel.z)};
    return (surface_point){call->settings->position_space == ET_SPACE_WORLD ? point_in_view(call, texel)
                                                                            : texel,
                           lane3_is_zero(texel)};
}

ET_NOINLINE surface_point surface_point_from_depth(const et_pass_call *call, lane_place at,
                                                   const surface_sampler *sampler)
{
    return surface_point_of(call, ET_BUFFER_DEPTH, surface_texel(call, ET_BUFFER_DEPTH, at, sampler));
}

/* The surface under a place in the target. */
ET_INLINE surface_point surface_point_at(const et_pass_call *call, lane_place at,
                                         const surface_sampler *sampler)
{
    if (!has_position_buffer(call))
        return surface_point_from_depth(call, at, sampler);
    return surface_point_of(call, ET_BUFFER_POSITION, surface_texel(call, ET_BUFFER_POSITION, at, sampler));
}

#endif
