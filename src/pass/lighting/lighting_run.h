/* What lighting's two shortcuts share on exact values: albedo and occlusion under a run of surfaces. */
#ifndef ET_PASS_LIGHTING_RUN_H
#define ET_PASS_LIGHTING_RUN_H

#include "pass/enlarge_fast.h"
#include "pass/lighting/lighting_formula.h"
#include "pass/surface_run.h"

typedef struct lighting_job {
    lighting_uniforms uniforms;
    const et_slot *ao; /* NULL if there is none */
    bool resizes_ao, enlarges_ao;
    enlargement axes;
} lighting_job;

typedef struct run_materials {
    lane3 albedo[RUN_VECTORS], ao[RUN_VECTORS]; /* occlusion is in x */
} run_materials;

ET_NOINLINE void materials_read(const lighting_job *job, const surface_run *run,
                                run_materials *restrict materials)
{
    const et_pass_call *call = job->uniforms.call;
    run_load(&call->buffers[ET_BUFFER_ALBEDO], ET_FORMAT_RGBA8, run, materials->albedo);
    if (job->ao && !job->resizes_ao) {
        run_load(job->ao, ET_FORMAT_R8, run, materials->ao);
    } else if (job->ao && job->enlarges_ao && job->ao->image.format == ET_FORMAT_R8) {
        const et_slot bytes = slot_of_format(job->ao, ET_FORMAT_R8);
        for (int i = 0; i < run->count; i++)
            materials->ao[i].x = enlarged_sample(&job->axes, &bytes, ET_FORMAT_R8, place_in(run, i), 0).xyz.x;
    } else {
        for (int i = 0; i < run->count; i++)
            materials->ao[i].x =
                job->ao && job->enlarges_ao
                    ? enlarged_sample(&job->axes, job->ao, ET_FORMAT_R32F, place_in(run, i), 0).xyz.x
                    : ambient_occlusion(call, place_in(run, i));
    }
}

/* For the pixels after a row's last whole vector. */
ET_NOINLINE void take_formula(const lighting_uniforms *uniforms, lane_place at)
{
    lighting_main(uniforms, at);
}

ET_INLINE void store_background(const et_pass_call *call, lane_place at)
{
    store_lit(call, at, lane3_splat(lane_const(0)));
}

/* Calls `function` on each tile, with a lighting_job. */
ET_INLINE et_shortcut light_runs(const lighting_uniforms *uniforms, double nanoseconds_a_pixel,
                                 et_tile_function *function)
{
    const et_pass_call *call = uniforms->call;
    const et_lighting_settings *settings = &call->settings->lighting;
    const et_buffer ao = occlusion_buffer(settings);
    lighting_job job = {.uniforms = *uniforms};
    if (settings->ao != ET_AO_NONE) {
        job.ao = &call->buffers[ao];
        job.resizes_ao = is_resized(call, ao, NULL);
        job.enlarges_ao = settings->ao_filter == ET_FILTER_LINEAR && can_enlarge(&job.ao->image, call->size);
        if (job.enlarges_ao && !enlargement_make(call->context, &job.ao->image, call->size, &job.axes))
            return ET_SHORTCUT_OUT_OF_MEMORY;
    }
    et_for_each_output_tile(call, (et_tiling){call->size, surface_run_tile(call), nanoseconds_a_pixel},
                            function, &job);
    return ET_SHORTCUT_TAKEN;
}

#endif
