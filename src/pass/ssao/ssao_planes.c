#include "pass/ssao/ssao_planes.h"

/* Each row has `spare` texels more. */
static bool make_plane(et_context *context, int width, int height, int spare, lane_plane *plane)
{
    void *memory = et_scratch(context, planes_bytes(1, width + spare, height));
    if (!memory)
        return false;
    *plane = plane_among(memory, 0, width + spare, height);
    plane->width = width;
    return true;
}

bool ET_VARIANT(et_z_planes_make)(const ssao_uniforms *uniforms, z_planes *planes)
{
    const et_pass_call *call = uniforms->call;
    const et_size size = call->size;
    *planes = (z_planes){.call = call,
                         .sampler = {filters_taps(call), !ET_RANGE && blends_world_positions(call),
                                     uniforms->sampler.wrap, call->settings->ssao.wrap},
                         .border = cleared_surface_z(call)};
    planes->border.z = toward_eye(call, planes->border.z);
    if (!make_plane(call->context, size.width, size.height, ET_RANGE ? COARSE * ET_LANES : 1, &planes->z))
        return false;
    for (int i = 0; planes->sampler.blends_world && i < 3; i++)
        if (!make_plane(call->context, size.width, size.height, 1, &planes->world[i]))
            return false;
    planes->slot = plane_slot(&planes->z, call->buffers[surface_buffer(call)].allowance);
    return !ET_RANGE || make_plane(call->context, et_divide_up(size.width, COARSE),
                                   et_divide_up(size.height, COARSE), ET_LANES, &planes->coarse);
}

#if ET_RANGE

ET_INLINE lane hull_of_pairs(lane a, lane b)
{
    const vint lower[2] = {(vint)a.lower, (vint)b.lower}, upper[2] = {(vint)a.upper, (vint)b.upper};
    return (lane){vec_min((vfloat)vint_even(lower[0], lower[1]), (vfloat)vint_odd(lower[0], lower[1])),
                  vec_max((vfloat)vint_even(upper[0], upper[1]), (vfloat)vint_odd(upper[0], upper[1]))};
}

/* Fills the rows of the coarse plane that lie over a band of the fine one. */
static void finish_band(const z_planes *planes, et_rect band)
{
    for (int y = band.y0; y < band.y1; y++) {
        const lane last = lane_first(plane_load(&planes->z, planes->z.width - 1, y));
        for (int x = 0; x < COARSE * ET_LANES; x += ET_LANES)
            plane_store(&planes->z, planes->z.width + x, y, last);
    }
    for (int y = band.y0; y < band.y1; y += COARSE)
        for (int x = 0; x < planes->z.width; x += COARSE * ET_LANES) {
            lane columns[COARSE];
            ET_UNROLL
            for (int i = 0; i < COARSE; i++) {
                columns[i] = plane_load(&planes->z, x + i * ET_LANES, y);
                for (int row = y + 1; row < et_min(y + COARSE, band.y1); row++) {
                    const lane z = plane_load(&planes->z, x + i * ET_LANES, row);
                    columns[i] =
                        (lane){vec_min(columns[i].lower, z.lower), vec_max(columns[i].upper, z.upper)};
                }
            }
            plane_store(
                &planes->coarse, x / COARSE, y / COARSE,
                hull_of_pairs(hull_of_pairs(columns[0], columns[1]), hull_of_pairs(columns[2], columns[3])));
        }
}

/* The planes hold no NaN, which minima and maxima would drop. An endless range decides no comparison either.
 */
ET_INLINE lane as_plane_texel(lane z)
{
    const vmask defined = range_is_defined(z);
    return (lane){vec_select(defined, z.lower, vec_splat(-INFINITY)),
                  vec_select(defined, z.upper, vec_splat(INFINITY))};
}

#else

/* The filter loads a texel with its right-hand neighbour, so each row goes on for one texel. */
static void finish_band(const z_planes *planes, et_rect band)
{
    const lane_plane *sampled = planes->sampler.blends_world ? planes->world : &planes->z;
    for (int i = 0; i < (planes->sampler.blends_world ? 3 : 1); i++)
        for (int y = band.y0; y < band.y1; y++) {
            float *row = sampled[i].lower + plane_index(&sampled[i], 0, y);
            row[sampled->width] = row[wrap_index(sampled->width, sampled->width, planes->sampler.wrap)];
        }
}

ET_INLINE lane as_plane_texel(lane z)
{
    return z;
}

#endif

/* The z of a blend is the blend of its texels' z, but for 32 roundings of the terms of that transform. Up to
 * a limit on those terms a fixed margin covers that. A texel beyond the limit proves nothing. */
ET_INLINE void decode_world_positions(const z_planes *planes, et_rect band)
{
    const et_pass_call *call = planes->call;
    const float(*view)[4] = call->camera.view.column, limit = 1024 * call->settings->ssao.radius;
    ET_EACH_PLACE (at, band) {
        const lane4 texel = lane_load(&call->buffers[ET_BUFFER_POSITION], ET_FORMAT_RGBA16F, at);
        const lane position[3] = {texel.xyz.x, texel.xyz.y, texel.xyz.z};
        vfloat terms = vec_splat(fabsf(view[3][2]));
        ET_UNROLL
        for (int i = 0; i < 3; i++) {
            plane_store(&planes->world[i], at.x, at.y, position[i]);
            terms += vec_abs(lane_lower(position[i]) * view[i][2]);
        }
        const lane z = lane_add(toward_eye(call, surface_z_of(call, texel).z), lane_const(limit * 0x1p-18f));
        plane_store(&planes->z, at.x, at.y,
                    lane_select(lane_known(vec_less(terms, vec_splat(limit))), z, lane_const(INFINITY)));
    }
}

ET_INLINE void decode_view_z(const z_planes *planes, et_rect band)
{
    const et_pass_call *call = planes->call;
    ET_EACH_PLACE (at, band) {
        const surface_depth texel =
            has_position_buffer(call)
                ? surface_z_of(call, lane_load(&call->buffers[ET_BUFFER_POSITION], ET_FORMAT_RGBA16F, at))
                : surface_z_of(call, lane_load(&call->buffers[ET_BUFFER_DEPTH], ET_FORMAT_R32F, at));
        const lane z = toward_eye(call, texel.z);
        plane_store(
            &planes->z, at.x, at.y,
            as_plane_texel(planes->sampler.filters ? z : hide_background(call, texel.is_background, z)));
    }
}

void ET_VARIANT(et_z_planes_decode)(const z_planes *planes, et_rect band)
{
    if (planes->sampler.blends_world)
        decode_world_positions(planes, band);
    else
        decode_view_z(planes, band);
    finish_band(planes, band);
}
