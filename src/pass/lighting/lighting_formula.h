/* Blinn-Phong lighting from point lights, with ambient occlusion on the ambient term alone, as in Joey de
 * Vries's LearnOpenGL article "SSAO". The twin is lighting.frag: these are the steps of its main(). */
#ifndef ET_PASS_LIGHTING_FORMULA_H
#define ET_PASS_LIGHTING_FORMULA_H

#include "pass/surface.h"

typedef struct point_light {
    float position[3], color[3]; /* the position is in view space */
    float linear, quadratic;
} point_light;

typedef struct lighting_uniforms {
    const et_pass_call *call;
    const point_light *lights;
} lighting_uniforms;

/* The variables of main(), and those of its loop. */
typedef struct shaded_point {
    lane_place at;
    lane_mask is_background;
    lane3 position, normal, albedo, to_eye;
    lane_sum color[3];
    lane3 to_light;
    lane attenuation, specular;
} shaded_point;

ET_INLINE et_buffer occlusion_buffer(const et_lighting_settings *settings)
{
    return settings->ao == ET_AO_RAW ? ET_BUFFER_AO : ET_BUFFER_AO_BLURRED;
}

ET_INLINE lane ambient_occlusion(const et_pass_call *call, lane_place at)
{
    const et_lighting_settings *settings = &call->settings->lighting;
    if (settings->ao == ET_AO_NONE)
        return lane_const(1);
    const et_slot *buffer = &call->buffers[occlusion_buffer(settings)];
    const lane ao = lane_resample(buffer, ET_FORMAT_R8, at, call->size, settings->ao_filter).xyz.x;
    lane_note(call, at, "ao", ao);
    return ao;
}

ET_INLINE void store_lit(const et_pass_call *call, lane_place at, lane3 color)
{
    lane3_note(call, at, "lit", color);
    lane_store(&call->buffers[ET_BUFFER_LIT], ET_FORMAT_RGBA8, at, (lane4){color, lane_const(1)});
}

/* Starts the colour with the ambient term, once the surface is read. */
ET_INLINE void start_color(const et_pass_call *call, lane ao, shaded_point *point)
{
    point->to_eye = lane3_normalize(lane3_neg(point->position));
    const lane3 ambient = lane3_times(lane3_scale(point->albedo, call->settings->lighting.ambient), ao);
    lane3_note(call, point->at, "ambient", ambient);
    point->color[0] = lane_sum_start(ambient.x);
    point->color[1] = lane_sum_start(ambient.y);
    point->color[2] = lane_sum_start(ambient.z);
}

/* Reads the surface, and starts the colour. The background is finished at once, and gives false. */
ET_INLINE bool start_point(const et_pass_call *call, lane_place at, shaded_point *point)
{
    const surface_point surface = surface_point_at(call, at, NULL);
    lane3_note(call, at, "position", surface.position);
    if (lane_all(surface.is_background)) {
        store_lit(call, at, lane3_splat(lane_const(0)));
        return false;
    }
    point->at = at;
    point->is_background = surface.is_background;
    point->position = surface.position;
    point->normal = surface_normal_at(call, at, NULL);
    point->albedo = lane_load(&call->buffers[ET_BUFFER_ALBEDO], ET_FORMAT_RGBA8, at).xyz;
    lane3_note(call, at, "normal", point->normal);
    lane3_note(call, at, "albedo", point->albedo);
    start_color(call, ambient_occlusion(call, at), point);
    return true;
}

/* attenuation = 1 / (1 + linear * range + quadratic * range * range) */
ET_INLINE void find_light(const et_pass_call *call, const point_light *light, int i, shaded_point *point)
{
    const lane3 offset = lane3_sub(lane3_const(light->position), point->position);
    const lane range = lane_sqrt(lane3_length_squared(offset));
    point->to_light = lane3_normalize(offset);
    point->attenuation =
        lane_div(lane_const(1), lane_add3(lane_const(1), lane_scale(range, light->linear),
                                          lane_mul(lane_scale(range, light->quadratic), range)));
    lane_note_turn(call, point->at, "light distance", i, range);
    lane_note_turn(call, point->at, "attenuation", i, point->attenuation);
}

/* max(dot(normal, halfway), 0) */
ET_INLINE lane halfway_cosine(const shaded_point *point)
{
    const lane3 halfway = lane3_normalize(lane3_add(point->to_light, point->to_eye));
    return lane_at_least(lane3_dot(point->normal, halfway), 0);
}

/* color += diffuse * albedo * light_color * attenuation + light_color * specular * attenuation */
ET_INLINE void add_light(const et_pass_call *call, const point_light *light, int i, shaded_point *point)
{
    const lane diffuse = lane_at_least(lane3_dot(point->normal, point->to_light), 0);
    lane_note_turn(call, point->at, "diffuse", i, diffuse);
    lane_note_turn(call, point->at, "specular", i, point->specular);
    const lane3 light_color = lane3_const(light->color);
    const lane3 reflected = lane3_add(
        lane3_times(lane3_mul(lane3_times(point->albedo, diffuse), light_color), point->attenuation),
        lane3_times(lane3_times(light_color, point->specular), point->attenuation));
    point->color[0] = lane_sum_add(point->color[0], reflected.x);
    point->color[1] = lane_sum_add(point->color[1], reflected.y);
    point->color[2] = lane_sum_add(point->color[2], reflected.z);
}

ET_INLINE void finish_point(const et_pass_call *call, const shaded_point *point)
{
    const lane3 color = {lane_sum_total(point->color[0]), lane_sum_total(point->color[1]),
                         lane_sum_total(point->color[2])};
    store_lit(call, point->at, lane3_select(point->is_background, lane3_splat(lane_const(0)), color));
}

ET_INLINE void lighting_main(const lighting_uniforms *uniforms, lane_place at)
{
    const et_pass_call *call = uniforms->call;
    shaded_point point;
    if (!start_point(call, at, &point))
        return;
    for (int i = 0; i < call->settings->lighting.lights.rows; i++) {
        find_light(call, &uniforms->lights[i], i, &point);
        point.specular = lane_pow(halfway_cosine(&point), call->settings->lighting.shininess);
        add_light(call, &uniforms->lights[i], i, &point);
    }
    finish_point(call, &point);
}

/* lighting_fast.c: that loop, for several points that are started. */
void ET_VARIANT(et_lighting_add_lights)(const lighting_uniforms *uniforms, shaded_point *first,
                                        shaded_point *end);
/* lighting_fast.c: the formula over a tile, given the uniforms. */
et_tile_function ET_VARIANT(et_lighting_tile);

ET_DECLARE_SHORTCUT(et_lighting_estimate, const lighting_uniforms *uniforms);
ET_DECLARE_SHORTCUT(et_lighting_range_fast, const lighting_uniforms *uniforms);
ET_DECLARE_SHORTCUT(et_lighting_fast, const lighting_uniforms *uniforms);

#endif
