/* Ambient occlusion: the share of a rotated kernel's taps that no surface hides, as in Joey de Vries's
 * LearnOpenGL article "SSAO", with the options in which its ports differ. Read it beside its twin, ssao.frag.
 * Notes are what `explain` prints. */
#ifndef ET_PASS_SSAO_FORMULA_H
#define ET_PASS_SSAO_FORMULA_H

#include "pass/ssao/ssao_surfaces.h"
#include "pass/tangent_frame.h"

typedef struct ssao_uniforms {
    lane bias, range; /* in view units */
    const et_pass_call *call;
    const et_ssao_tables *tables; /* the kernel */
    surface_sampler sampler;
    et_slot noise_texture;
    float noise_scale[2];
} ssao_uniforms;

/* What a pixel's taps start from. */
typedef struct tap_origin {
    lane3 position;
    tangent_frame tbn;
    lane radius, range;
} tap_origin;

typedef struct tap_totals {
    lane_sum occlusion;
    lane dropped;
} tap_totals;

/* min(length, radius_limit * distance) */
ET_INLINE lane limited(const et_pass_call *call, lane length, lane3 position)
{
    const float limit = call->settings->ssao.radius_limit;
    return limit > 0 ? lane_neg(lane_max(lane_neg(length), lane_scale(toward_eye(call, position.z), limit)))
                     : length;
}

ET_INLINE tap_origin origin_at(const ssao_uniforms *uniforms, lane3 position, tangent_frame tbn)
{
    const et_pass_call *call = uniforms->call;
    return (tap_origin){position, tbn, limited(call, lane_const(call->settings->ssao.radius), position),
                        limited(call, uniforms->range, position)};
}

/* position + (tbn * offset) * radius */
ET_INLINE lane3 tap_position(const et_ssao_settings *ssao, const tap_origin *origin, const float offset[3])
{
    const lane3 direction = tangent_frame_times(origin->tbn, offset);
    return lane3_add(origin->position, ssao->radius_limit > 0 ? lane3_times(direction, origin->radius)
                                                              : lane3_scale(direction, ssao->radius));
}

/* t * t * t * (t * (t * 6 - 15) + 10) */
ET_INLINE lane smoother_curve(vfloat value)
{
    const lane t = lane_exact(value);
    return lane_mul(lane_mul(lane_square(t), t),
                    lane_add(lane_mul(t, lane_remap(t, 6, -15)), lane_const(10)));
}

/* The curve rises, so its ends bound it. */
ET_INLINE lane smootherstep(lane t)
{
    return lane_between(lane_lower(smoother_curve(lane_lower(t))), lane_upper(smoother_curve(lane_upper(t))));
}

/* The range check: an occluder far in front of the pixel, or of the tap, counts for less. */
ET_INLINE lane tap_weight(const et_ssao_settings *ssao, const tap_origin *origin, lane tap_z, lane surface_z)
{
    const lane from = ssao->range_from == ET_RANGE_FROM_TAP ? tap_z : origin->position.z;
    const lane gap = lane_abs(lane_sub(from, surface_z)), range = origin->range, one = lane_const(1);
    if (ssao->range_check == ET_RANGE_CHECK_SMOOTH) /* smoothstep(0, 1, range / gap) */
        return lane_ease(lane_saturated_ratio(range, gap));
    if (ssao->range_check == ET_RANGE_CHECK_SMOOTHER)
        return smootherstep(lane_saturated_ratio(range, gap));
    if (ssao->range_check == ET_RANGE_CHECK_HARD)
        return lane_select(lane_less(gap, range), one, lane_const(0));
    if (ssao->range_check == ET_RANGE_CHECK_NONE)
        return one;
    const lane start = lane_scale(range, ssao->range_start); /* 1 - smoothstep(start, range, gap) */
    return lane_sub(one, lane_ease(lane_saturate(lane_div(lane_sub(gap, start), lane_sub(range, start)))));
}

/* count + float(holds), which is exact. */
ET_INLINE lane count_if(lane count, lane_mask holds)
{
    const vfloat zero = vec_splat(0), one = vec_splat(1);
    return lane_between(lane_lower(count) + vec_select(lane_surely(holds), one, zero),
                        lane_upper(count) + vec_select(lane_possibly(holds), one, zero));
}

ET_INLINE void take_tap(const ssao_uniforms *uniforms, lane_place at, const tap_origin *origin, int i,
                        tap_totals *totals)
{
    const et_pass_call *call = uniforms->call;
    const et_ssao_settings *ssao = &call->settings->ssao;
    const lane3 tap = tap_position(ssao, origin, uniforms->tables->kernel[i]);
    const clip_point clip = project_to_clip(&call->camera.projection, tap);
    /* uv = (clip.xy / clip.w) * vec2(0.5, 0.5 * ROW_SIGN) + 0.5 */
    const lane u = lane_remap(lane_div(clip.x, clip.w), 0.5f, 0.5f);
    const lane v = lane_remap(lane_div(clip.y, clip.w), 0.5f * call->camera.row_sign, 0.5f);
    surface_depth surface = surface_z_at(call, u, v, uniforms->sampler.wrap);
    if (ssao->wrap == ET_WRAP_BORDER)
        surface = with_border(call, surface, cleared_surface_z(call), u, v);

    const lane weight = tap_weight(ssao, origin, tap.z, surface.z);
    const lane limit = lane_add(toward_eye(call, tap.z), uniforms->bias);
    lane_mask hidden = lane_less_equal(limit, toward_eye(call, surface.z));
    if (ssao->background == ET_BACKGROUND_CLEAR)
        hidden = lane_and(hidden, lane_not(surface.is_background));
    if (ssao->wrap >= ET_WRAP_SKIP) {
        const lane_mask left_out = is_left_out(call, &call->camera.projection, tap, clip.w, u, v);
        hidden = lane_and(hidden, lane_not(left_out));
        totals->dropped = count_if(totals->dropped, left_out);
    }
    const lane occlusion = lane_select(hidden, weight, lane_const(0));
    totals->occlusion = lane_sum_add(totals->occlusion, occlusion);

    lane_note_step(call, at, "position", i, (const lane[]){tap.x, tap.y, tap.z}, 3);
    lane_note_texel(call, at, i, u, v, uniforms->sampler.wrap);
    lane_note_turn(call, at, "depth", i, surface.z);
    lane_note_turn(call, at, "margin", i, lane_sub(toward_eye(call, surface.z), limit));
    lane_note_turn(call, at, "weight", i, occlusion);
}

ET_INLINE lane3 noise_at(const ssao_uniforms *uniforms, lane_place at)
{
    const lane u = lane_scale(place_u(at, uniforms->sampler.target.width), uniforms->noise_scale[0]);
    const lane v = lane_scale(place_v(at, uniforms->sampler.target.height), uniforms->noise_scale[1]);
    return lane_sample_nearest(&uniforms->noise_texture, u, v, uniforms->call->settings->ssao.noise_wrap).xyz;
}

/* tangent = normalize(noise - normal * dot(noise, normal)), which is one Gram-Schmidt step. */
ET_INLINE tangent_frame make_tbn(const et_pass_call *call, lane_place at, lane3 normal, lane3 noise)
{
    const et_ssao_settings *ssao = &call->settings->ssao;
    if (ssao->normalize) {
        normal = lane3_normalize(normal);
        noise = lane3_normalize(noise);
    }
    const lane3 tangent = lane3_normalize(lane3_sub(noise, lane3_times(normal, lane3_dot(noise, normal))));
    tangent_frame tbn =
        narrowed_frame(call, (tangent_frame){tangent, lane3_cross(normal, tangent), normal}, noise);
    if (ssao->bitangent == ET_BITANGENT_T_CROSS_N)
        tbn.bitangent = lane3_neg(tbn.bitangent);
    lane3_note(call, at, "normal", normal);
    lane3_note(call, at, "noise", noise);
    lane3_note(call, at, "tangent", tbn.tangent);
    lane3_note(call, at, "bitangent", tbn.bitangent);
    return tbn;
}

/* The share of the taps that are hidden, faded with the pixel's distance. */
ET_INLINE lane hidden_share(const ssao_uniforms *uniforms, lane distance, lane occlusion, lane dropped)
{
    const et_ssao_settings *ssao = &uniforms->call->settings->ssao;
    const float samples = (float)uniforms->tables->samples;
    const lane share = ssao->wrap == ET_WRAP_DROP
                           ? lane_div(occlusion, lane_at_least(lane_sub(lane_const(samples), dropped), 1))
                           : lane_div_by_constant(occlusion, samples);
    if (!ssao->fade.rows)
        return share;
    const lane faded = lane_smoothstep(ssao->fade.values[0], ssao->fade.values[1], distance);
    return lane_mul(share, lane_sub(lane_const(1), faded));
}

ET_INLINE lane ao_of_share(const et_ssao_settings *ssao, lane share)
{
    lane ao = lane_sub(lane_const(1), share);
    if (ssao->strength != 1 || ssao->base != 0) /* clamp(1 - strength * share + base, 0, 1) */
        ao = lane_saturate(
            lane_add3(lane_const(1), lane_neg(lane_scale(share, ssao->strength)), lane_const(ssao->base)));
    if (ssao->power != 1)
        ao = lane_pow(lane_at_least(ao, 0), ssao->power);
    if (ssao->contrast != 1)
        ao = lane_remap(lane_sub(ao, lane_const(0.5f)), ssao->contrast, 0.5f);
    return ssao->contrast != 1 || ssao->floor != 0 ? lane_at_least(ao, ssao->floor) : ao;
}

ET_INLINE tap_totals no_taps(void)
{
    return (tap_totals){lane_sum_start(lane_const(0)), lane_const(0)};
}

ET_INLINE lane total_occlusion(const ssao_uniforms *uniforms, tap_totals totals)
{
    return lane_sum_total_of(totals.occlusion, uniforms->tables->samples);
}

/* `distance` is the pixel's, along the view axis. */
ET_INLINE void store_ao(const ssao_uniforms *uniforms, lane_place at, lane_mask is_background, lane distance,
                        lane occlusion, lane dropped)
{
    const et_pass_call *call = uniforms->call;
    const et_ssao_settings *ssao = &call->settings->ssao;
    const bool is_any = ET_RANGE && ssao->background_pixels == ET_BACKGROUND_PIXELS_ANY;
    const lane ao = lane_select(is_background, lane_const(is_any ? NAN : 1),
                                ao_of_share(ssao, hidden_share(uniforms, distance, occlusion, dropped)));
    lane_note(call, at, "occlusion", occlusion);
    if (ssao->wrap == ET_WRAP_DROP)
        lane_note(call, at, "dropped", dropped);
    lane_note(call, at, "ao", ao);
    lane_store_one(&call->buffers[ET_BUFFER_AO], ET_FORMAT_R8, at, ao);
}

ET_INLINE void ssao_main(const ssao_uniforms *uniforms, lane_place at)
{
    const et_pass_call *call = uniforms->call;
    const surface_point surface = surface_point_at(call, at, &uniforms->sampler);
    lane3_note(call, at, "position", surface.position);
    tap_totals totals = no_taps();
    if (!lane_all(surface.is_background)) {
        const lane3 normal = surface_normal_at(call, at, &uniforms->sampler);
        const tap_origin origin =
            origin_at(uniforms, surface.position, make_tbn(call, at, normal, noise_at(uniforms, at)));
        for (int i = 0; i < uniforms->tables->samples; i++)
            take_tap(uniforms, at, &origin, i, &totals);
    }
    store_ao(uniforms, at, surface.is_background, lane_neg(toward_eye(call, surface.position.z)),
             total_occlusion(uniforms, totals), totals.dropped);
}

ET_DECLARE_SHORTCUT(et_ssao_fast, const ssao_uniforms *uniforms);

#endif
