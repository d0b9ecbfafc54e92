#include "pass/ssao/ssao_space.h"

/* Each plane keeps the taps where slope * d + offset >= 0. This narrows the distances to those at which no
 * rounding undoes that. */
static void keep_between_planes(const et_settings *settings, const et_matrix *projection, tap_space *space)
{
    const float(*p)[4] = projection->column;
    const float least = settings->depth.range == ET_DEPTH_ZERO_TO_ONE ? 0 : -1;
    const float planes[2][2] = {{least * p[2][3] - p[2][2], p[3][2] - least * p[3][3]},
                                {p[2][2] - p[2][3], p[3][3] - p[3][2]}};
    for (int i = 0; i < 2; i++) {
        const float slope = planes[i][0] - (fabsf(p[2][2]) + fabsf(p[2][3])) * ROUNDING_MARGIN,
                    offset = planes[i][1] - (fabsf(p[3][2]) + p[3][3]) * ROUNDING_MARGIN;
        if (slope > 0)
            space->least_distance = fmaxf(space->least_distance, -offset / slope);
        else
            space->greatest_distance = fminf(space->greatest_distance, offset / fabsf(slope));
    }
    if (p[0][2] != 0 || p[1][2] != 0)
        space->greatest_distance = 0;
}

bool ET_VARIANT(et_tap_space_find)(const ssao_uniforms *uniforms, tap_space *space)
{
    const et_pass_call *call = uniforms->call;
    const et_matrix projection = mirrored_projection(&call->camera);
    const et_ssao_settings *ssao = &call->settings->ssao;
    const float(*p)[4] = projection.column;
    const float half[2] = {(float)call->size.width / 2, (float)call->size.height / 2};
    const float edge = tests_edge(ssao->wrap) ? ssao->margin * 2 : 0;
    const bool has_perspective = p[2][3] == -1 && p[3][3] == 0;
    *space = (tap_space){.has_perspective = has_perspective,
                         .focal = {p[0][0] * half[0], p[1][1] * half[1]},
                         .texels = call->size,
                         .bias = lane_lower(uniforms->bias)[0],
                         .margin = TEXEL_MARGIN + (filters_taps(call) ? 1.0f : 0.0f),
                         .minds_edge = ssao->wrap != ET_WRAP_CLAMP && ssao->wrap != ET_WRAP_SKIP,
                         .edge = {edge * half[0], edge * half[1]},
                         .greatest_distance = INFINITY};
    if (ssao->wrap >= ET_WRAP_SKIP && ssao->clip_depth)
        keep_between_planes(call->settings, &projection, space);
    bool applies = has_perspective || (p[2][3] == 0 && p[3][3] == 1);
    for (int axis = 0; axis < 2; axis++) {
        const float shift = has_perspective ? -p[2][axis] : p[3][axis],
                    shear = p[has_perspective ? 3 : 2][axis];
        space->centre[axis] = (1 + shift) * half[axis];
        applies = applies && fabsf(p[axis][axis]) > 0x1p-10f && fabsf(p[axis][axis]) < 0x1p20f &&
                  fabsf(shift) <= 1 && shear == 0 && p[1 - axis][axis] == 0 && p[axis][3] == 0;
    }
    return applies;
}
