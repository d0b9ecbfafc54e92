/* A pixel's lighting is one long chain of dependent roots and divisions. Taking each step for a run of
 * vectors before the next step lets the CPU overlap them. Every pixel still takes the formula's own steps, in
 * its order, so no bit changes. */
#include "pass/lighting/lighting_formula.h"

enum {
    RUN_VECTORS = 8
};

void ET_VARIANT(et_lighting_add_lights)(const lighting_uniforms *uniforms, shaded_point *first,
                                        shaded_point *end)
{
    const et_pass_call *call = uniforms->call;
    const float shininess = call->settings->lighting.shininess;
    for (int i = 0; i < call->settings->lighting.lights.rows; i++) {
        const point_light light = uniforms->lights[i];
        for (shaded_point *point = first; point < end; point++)
            find_light(call, &light, i, point);
        for (shaded_point *point = first; point < end; point++)
            point->specular = halfway_cosine(point);
        for (shaded_point *point = first; point < end; point++)
            point->specular = lane_pow(point->specular, shininess);
        for (shaded_point *point = first; point < end; point++)
            add_light(call, &light, i, point);
    }
}

static void shade_run(const lighting_uniforms *uniforms, shaded_point *first, shaded_point *end)
{
    ET_VARIANT(et_lighting_add_lights)(uniforms, first, end);
    for (const shaded_point *point = first; point < end; point++)
        finish_point(uniforms->call, point);
}

static void light_tile(const void *shared, et_rect tile, __attribute__((unused)) int worker)
{
    const lighting_uniforms *uniforms = shared;
    shaded_point run[RUN_VECTORS], *end = run;
    ET_EACH_PLACE (at, tile)
        if (start_point(uniforms->call, at, end) && ++end == run + RUN_VECTORS) {
            shade_run(uniforms, run, end);
            end = run;
        }
    shade_run(uniforms, run, end);
}

ET_SHORTCUT(et_lighting_fast, const lighting_uniforms *uniforms)
{
    const et_pass_call *call = uniforms->call;
    const double nanoseconds = 0.5 + call->settings->lighting.lights.rows;
    et_for_each_output_tile(call, band_tiling(et_call_image(call, ET_BUFFER_LIT), nanoseconds), light_tile,
                            uniforms);
    return ET_SHORTCUT_TAKEN;
}
