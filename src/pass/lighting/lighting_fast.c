/* A pixel's lighting is one long chain of dependent roots and divisions. Taking each step for a run of
 * vectors before the next step lets the CPU overlap them. Every pixel still takes the formula's own steps, in
 * its order, so no bit changes. */
#include "pass/lighting/lighting_formula.h"

#if !ET_RANGE
#include "pass/lighting/lighting_run.h"
#endif

enum {
    POINTS_TOGETHER = 8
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

void ET_VARIANT(et_lighting_tile)(const void *shared, et_rect tile, __attribute__((unused)) int worker)
{
    const lighting_uniforms *uniforms = shared;
    shaded_point run[POINTS_TOGETHER], *end = run;
    ET_EACH_PLACE (at, tile)
        if (start_point(uniforms->call, at, end) && ++end == run + POINTS_TOGETHER) {
            shade_run(uniforms, run, end);
            end = run;
        }
    shade_run(uniforms, run, end);
}

#if !ET_RANGE

/* GCC copies the whole in halves of a vector, which stalls the load that follows. */
ET_INLINE lane3 by_members(const lane3 *value)
{
    return (lane3){{value->x.value}, {value->y.value}, {value->z.value}};
}

static void light_run(const lighting_job *job, const surface_run *run)
{
    const et_pass_call *call = job->uniforms.call;
    run_materials materials;
    materials_read(job, run, &materials);
    shaded_point points[POINTS_TOGETHER], *end = points;
    for (int i = 0; i < run->count; i++) {
        if (mask_all(run->is_background[i])) {
            store_background(call, place_in(run, i));
            continue;
        }
        end->at = place_in(run, i);
        end->is_background = lane_known(run->is_background[i]);
        end->position = by_members(&run->position[i]);
        end->normal = by_members(&run->normal[i]);
        end->albedo = by_members(&materials.albedo[i]);
        start_color(call, materials.ao[i].x, end);
        if (++end == points + POINTS_TOGETHER) {
            shade_run(&job->uniforms, points, end);
            end = points;
        }
    }
    if (end > points)
        shade_run(&job->uniforms, points, end);
}

static void light_runs_tile(const void *shared, et_rect tile, __attribute__((unused)) int worker)
{
    const lighting_job *job = shared;
    const et_pass_call *call = job->uniforms.call;
    const int rest = (tile.x1 - tile.x0) % ET_LANES, end = tile.x1 - rest;
    surface_run run; /* not cleared, as it is large */
    surface_run_move(&run, 0, 0, 0);
    for (int y = tile.y0; y < tile.y1; y++) {
        for (int x = tile.x0; x < end; x += RUN_PIXELS)
            if (ET_VARIANT(et_surface_run_read)(call, x, y, et_min(RUN_VECTORS, (end - x) / ET_LANES), &run))
                light_run(job, &run);
            else
                for (int i = 0; i < run.count; i++)
                    store_background(call, place_in(&run, i));
        if (rest)
            take_formula(&job->uniforms, (lane_place){end, y, rest});
    }
}

#endif

ET_SHORTCUT(et_lighting_fast, const lighting_uniforms *uniforms)
{
    const et_pass_call *call = uniforms->call;
    const double nanoseconds = 0.5 + call->settings->lighting.lights.rows;
#if !ET_RANGE
    /* The usual buffers are read sooner among the formula's divisions. */
    if (!surfaces_are_halves(call) || call->settings->lighting.ao_filter == ET_FILTER_LINEAR)
        return light_runs(uniforms, nanoseconds, light_runs_tile);
#endif
    et_for_each_output_tile(call, band_tiling(et_call_image(call, ET_BUFFER_LIT), nanoseconds),
                            ET_VARIANT(et_lighting_tile), uniforms);
    return ET_SHORTCUT_TAKEN;
}
