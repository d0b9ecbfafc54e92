/* Checks what is bound to a pipeline, translates its shaders, and runs their stages. */
#include "base/fail.h"
#include "image/format_table.h"
#include "shader/linked.h"

#include <spirv/unified1/spirv.h>

enum {
    /* Lanes. A range takes two floats, and the registers should stay in the first-level cache. */
    EXACT_BATCH = ET_MAX_FRAGMENT_BATCH,
    RANGE_BATCH = ET_MAX_FRAGMENT_BATCH / 2
};

typedef struct pipeline_run {
    et_context *context;
    const et_pipeline *pipeline;
    bool on_ranges;
    et_pipeline_watch watch;
    et_pipeline_outcome *outcome;
    et_interval *vertices;
} pipeline_run;

void et_target_registers(const et_shader *shader, const et_program *program, int location,
                         et_register registers[4])
{
    for (int c = 0; c < 4; c++) {
        const int scalar = et_scalar_at_location(&shader->outputs, location, c);
        registers[c] = scalar < 0 ? (et_register){0} : program->outputs[scalar];
    }
}

static et_status check_texel_type(const et_shader *shader, const char *name, bool is_float, et_format format,
                                  et_error *error)
{
    if (is_float != et_holds_integers(&et_formats[format]))
        return ET_OK;
    return ET_FAIL(error, ET_ERROR_ARGUMENT, "%s: %.200s holds %s in the shader, but its buffer is %s",
                   shader->name, name, is_float ? "floats" : "integers", et_format_describe(format)->name);
}

static et_status check_resources(const et_bound_shader *bound, const et_program *program, et_error *error)
{
    const et_shader *shader = bound->shader;
    for (int i = 0; i < shader->resource_count; i++) {
        const et_shader_resource *resource = &shader->resources[i];
        if (!program->is_resource_used[i] || resource->kind == ET_RESOURCE_SAMPLER)
            continue;
        if (bound->resources[i].level_count == 0 && resource->name[0])
            return ET_FAIL(error, ET_ERROR_ARGUMENT, "%s uses the texture %.200s, which has no buffer",
                           shader->name, resource->name);
        if (bound->resources[i].level_count == 0)
            return ET_FAIL(error, ET_ERROR_ARGUMENT,
                           "%s uses the texture at set %d, binding %d, which has no buffer", shader->name,
                           resource->set, resource->binding);
        if (program->is_resource_written[i] && bound->resources[i].is_input)
            return ET_FAIL(error, ET_ERROR_ARGUMENT,
                           "%s stores to %.200s, which is given as a texture: make it a target, with that "
                           "buffer as its \"over\"",
                           shader->name, resource->name[0] ? resource->name : "an image");
        ET_TRY(check_texel_type(shader, resource->name, resource->type == ET_SCALAR_FLOAT,
                                bound->resources[i].levels[0].image.format, error));
    }
    return ET_OK;
}

static et_status check_outputs(const pipeline_run *run, const et_program *program, et_error *error)
{
    const et_shader *shader = run->pipeline->fragment.shader;
    const et_shader_variables *outputs = &shader->outputs;
    for (const et_shader_variable *output = outputs->items; output < outputs->items + outputs->count;
         output++)
        if (output->builtin >= 0 && output->builtin != SpvBuiltInFragDepth &&
            program->outputs[output->first].exists)
            return ET_FAIL(error, ET_ERROR_UNSUPPORTED, "%s: the built-in output %s is not supported",
                           shader->name, et_builtin_name(output));
    for (int location = 0; location < ET_MAX_TARGETS; location++) {
        const et_bound_target *target = &run->pipeline->targets[location];
        et_register registers[4];
        et_target_registers(shader, program, location, registers);
        unsigned written = target->blend.kept_channels;
        for (int c = 0; target->image.image.data && c < 4; c++) {
            written |= registers[c].exists ? 1U << c : 0;
            if (registers[c].exists)
                ET_TRY(check_texel_type(shader, "an output", registers[c].is_float,
                                        target->image.image.format, error));
        }
        if (target->over.image.data)
            ET_TRY(check_texel_type(shader, "a target",
                                    !et_holds_integers(&et_formats[target->image.image.format]),
                                    target->over.image.format, error));
        if (run->outcome)
            run->outcome->written_channels[location] = written;
    }
    return ET_OK;
}

static et_isa isa_for(const pipeline_run *run, const et_stage_call *stage)
{
    return stage->trace ? ET_ISA_SCALAR : et_context_isa(run->context);
}

static et_status shade_vertices(pipeline_run *run, const et_stage_call *stage, et_error *error)
{
    static et_vertex_function *const variants[][ET_ISA_COUNT] = {ET_EXACT_VARIANTS(et_shade_vertices),
                                                                 ET_RANGE_VARIANTS(et_shade_vertices)};
    const size_t scalars =
        (size_t)run->pipeline->vertex_count * (size_t)stage->bound->shader->outputs.scalars;
    if (!(run->vertices = et_scratch(run->context, (scalars + 1) * sizeof *run->vertices)))
        return ET_OUT_OF_MEMORY(error);
    return variants[run->on_ranges][isa_for(run, stage)](stage, run->vertices, error);
}

static et_status shade_fragments(const pipeline_run *run, et_stage_call stage, et_error *error)
{
    static et_fragment_function *const variants[][ET_ISA_COUNT] = {ET_EXACT_VARIANTS(et_shade_fragments),
                                                                   ET_RANGE_VARIANTS(et_shade_fragments)};
    const et_bound_target *target = run->pipeline->targets;
    while (!target->image.image.data)
        if (++target == run->pipeline->targets + ET_MAX_TARGETS)
            return ET_FAIL(error, ET_ERROR_ARGUMENT, "%s has no target", stage.bound->shader->name);
    ET_TRY(check_outputs(run, stage.program, error));
    const et_triangle_request request = {run->pipeline, stage.program, run->vertices,
                                         et_image_size(&target->image.image), run->on_ranges};
    et_triangles triangles;
    ET_TRY(et_triangles_set_up(run->context, &request, &triangles, error));
    et_rect all = image_rect(&target->image.image);
    if (stage.trace)
        all = rect_clipped((et_rect){stage.trace->x, stage.trace->y, stage.trace->x + 1, stage.trace->y + 1},
                           all);
    if (stage.trace || !stage.regions) {
        stage.regions = &all;
        stage.region_count = all.x0 < all.x1 && all.y0 < all.y1;
    }
    return variants[run->on_ranges][isa_for(run, &stage)](&stage, &triangles, error);
}

static et_status run_last_stage(const void *state, et_stage_call stage, et_error *error)
{
    static et_compute_function *const dispatch[][ET_ISA_COUNT] = {ET_EXACT_VARIANTS(et_dispatch),
                                                                  ET_RANGE_VARIANTS(et_dispatch)};
    const pipeline_run *run = state;
    return stage.bound == &run->pipeline->fragment
               ? shade_fragments(run, stage, error)
               : dispatch[run->on_ranges][isa_for(run, &stage)](&stage, error);
}

static et_status run_program(pipeline_run *run, const et_bound_shader *bound, const et_program *program,
                             et_error *error)
{
    ET_TRY(check_resources(bound, program, error));
    const et_pipeline *pipeline = run->pipeline;
    et_stage_call stage = {run->context,           pipeline, bound, program, pipeline->regions,
                           pipeline->region_count, NULL,     NULL};
    if (bound == &pipeline->vertex)
        return shade_vertices(run, &stage, error);
    stage.trace = run->watch.trace;
    return run->watch.audit ? run->watch.audit(run->watch.user, stage, run_last_stage, run, error)
                            : run_last_stage(run, stage, error);
}

static int batch_for(const et_pipeline *pipeline, const et_shader *shader, bool on_ranges)
{
    if (shader->stage == ET_SHADER_FRAGMENT && on_ranges && pipeline->is_guess &&
        pipeline->region_count > 0 && pipeline->regions->y1 - pipeline->regions->y0 == 1)
        return ET_QUAD_ROW_BATCH;
    if (shader->stage != ET_SHADER_COMPUTE)
        return shader->stage == ET_SHADER_VERTEX ? ET_BATCH_UNIT : on_ranges ? RANGE_BATCH : EXACT_BATCH;
    const int group = shader->workgroup[0] * shader->workgroup[1] * shader->workgroup[2];
    return et_max(et_divide_up(group, ET_BATCH_UNIT) * ET_BATCH_UNIT, on_ranges ? 0 : EXACT_BATCH);
}

static et_status run_shader(pipeline_run *run, const et_bound_shader *bound, et_error *error)
{
    const et_shader *shader = bound->shader;
    et_resource_shape *shapes =
        et_scratch(run->context, (size_t)(shader->resource_count + 1) * sizeof *shapes);
    if (!shapes)
        return ET_OUT_OF_MEMORY(error);
    for (int i = 0; i < shader->resource_count; i++) {
        const et_bound_resource *resource = &bound->resources[i];
        shapes[i] = (et_resource_shape){et_image_size(&resource->levels[0].image), resource->level_count,
                                        resource->sampler.min_filter != resource->sampler.mag_filter,
                                        resource->sampler.mip_filter != ET_MIP_NONE};
    }
    const et_program_request request = {
        .shader = shader,
        .uniforms = bound->uniforms,
        .is_uniform_set = bound->is_uniform_set,
        .shapes = shapes,
        .batch = batch_for(run->pipeline, shader, run->on_ranges),
        .for_ranges = run->on_ranges,
        .keeps_order = et_context_isa(run->context) == ET_ISA_SCALAR,
        .is_observed = bound != &run->pipeline->vertex && (run->watch.trace || run->watch.audit),
        .is_all_half = run->pipeline->is_all_half && bound != &run->pipeline->vertex};
    et_program *program;
    ET_TRY(et_program_create(&request, &program, error));
    const et_status status = run_program(run, bound, program, error);
    et_program_destroy(program);
    return status;
}

static et_status check_counts(const et_pipeline *pipeline, et_error *error)
{
    const et_shader *vertex = pipeline->vertex.shader, *compute = pipeline->compute.shader;
    if (vertex && (pipeline->vertex_count <= 0 || pipeline->vertex_count % 3 != 0))
        return ET_FAIL(error, ET_ERROR_ARGUMENT, "%s has %d vertices, which is no list of triangles",
                       vertex->name, pipeline->vertex_count);
    if (vertex && pipeline->vertex_count > ET_MAX_DRAW_VERTICES)
        return ET_FAIL(error, ET_ERROR_LIMIT, "%s has %d vertices, and a draw may have %d", vertex->name,
                       pipeline->vertex_count, ET_MAX_DRAW_VERTICES);
    double invocations = 1;
    for (int axis = 0; compute && axis < 3; axis++) {
        if (pipeline->workgroups[axis] <= 0)
            return ET_FAIL(error, ET_ERROR_ARGUMENT, "%s is dispatched with no workgroup", compute->name);
        invocations *= (double)pipeline->workgroups[axis] * compute->workgroup[axis];
    }
    if (compute && invocations > ET_MAX_INVOCATIONS)
        return ET_FAIL(error, ET_ERROR_LIMIT, "%s is dispatched with %.0f invocations, and may have %d",
                       compute->name, invocations, ET_MAX_INVOCATIONS);
    return ET_OK;
}

et_status et_pipeline_run_watched(et_context *context, const et_pipeline *pipeline, bool on_ranges,
                                  et_pipeline_watch watch, et_pipeline_outcome *outcome, et_error *error)
{
    pipeline_run run = {context, pipeline, on_ranges, watch, outcome, NULL};
    ET_TRY(check_counts(pipeline, error));
    for (int location = 0; outcome && location < ET_MAX_TARGETS; location++)
        outcome->written_channels[location] = 0xf;
    if (pipeline->compute.shader)
        return run_shader(&run, &pipeline->compute, error);
    if (pipeline->vertex.shader)
        ET_TRY(run_shader(&run, &pipeline->vertex, error));
    return run_shader(&run, &pipeline->fragment, error);
}

et_status et_pipeline_run(et_context *context, const et_pipeline *pipeline, bool on_ranges,
                          et_pipeline_outcome *outcome, et_error *error)
{
    if (pipeline->trace && !on_ranges)
        ET_TRY(et_pipeline_run_watched(context, pipeline, false,
                                       (et_pipeline_watch){.trace = pipeline->trace}, NULL, error));
    return et_pipeline_run_watched(context, pipeline, on_ranges, (et_pipeline_watch){0}, outcome, error);
}
