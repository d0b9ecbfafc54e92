#include "draw/pass.h"

#include "base/fail.h"

static const et_slot *slot_of(const et_pass_call *call, const char *buffer)
{
    return &call->buffers[et_buffer_named(call->settings, buffer)];
}

/* Every row is the first. */
static et_status bind_cleared(const et_pass_call *call, const float clear[4], et_slot *slot, et_error *error)
{
    et_image *image = &slot->image;
    image->stride = 0;
    image->data =
        et_scratch(call->context, (size_t)image->width * (size_t)et_format_describe(image->format)->bytes);
    if (!image->data)
        return ET_OUT_OF_MEMORY(error);
    const double color[4] = {(double)clear[0], (double)clear[1], (double)clear[2], (double)clear[3]};
    for (int x = 0; x < image->width; x++)
        et_image_store(image, x, 0, 1, color);
    slot->upper = *image;
    return ET_OK;
}

static et_status bind_target(const et_pass_call *call, const et_draw_target *target, et_slot image,
                             et_slot *over, et_error *error)
{
    if (target->over)
        *over = *slot_of(call, target->over);
    if (!target->is_cleared || !image.image.data)
        return ET_OK;
    *over = image;
    return bind_cleared(call, target->clear, over, error);
}

/* A shader writes its storage images whether or not they are wanted. */
static et_status bind_storage(const et_pass_call *call, const et_draw_target *target,
                              et_bound_resource *bound, et_error *error)
{
    et_slot *slot = &bound->levels[0];
    *slot = *slot_of(call, target->buffer);
    bound->level_count = 1;
    if (!slot->image.data) {
        et_image spare = call->shapes->of[et_buffer_named(call->settings, target->buffer)];
        spare.stride = (ptrdiff_t)spare.width * et_format_describe(spare.format)->bytes;
        const size_t bytes = (size_t)spare.stride * (size_t)spare.height;
        slot->image = slot->upper = spare;
        slot->image.data = et_scratch(call->context, bytes);
        slot->upper.data = et_scratch(call->context, bytes);
        if (!slot->image.data || !slot->upper.data)
            return ET_OUT_OF_MEMORY(error);
    }
    return bind_target(call, target, *slot, &bound->over, error);
}

static et_status bind_stage(const et_pass_call *call, const et_linked_stage *stage, et_bound_shader *bound,
                            et_error *error)
{
    if (!stage->shader)
        return ET_OK;
    const int count = stage->shader->resource_count;
    et_bound_resource *resources = et_scratch(call->context, ((size_t)count + 1) * sizeof *resources);
    if (!resources)
        return ET_OUT_OF_MEMORY(error);
    *bound = (et_bound_shader){stage->shader, stage->uniforms, stage->is_uniform_set, resources};
    for (int i = 0; i < count; i++) {
        const et_texture_binding *texture = stage->resources[i].texture;
        resources[i] =
            (et_bound_resource){.sampler = stage->resources[i].sampler, .is_input = texture != NULL};
        for (int level = 0; texture && level < ET_MAX_LEVELS && texture->buffers[level]; level++)
            resources[i].levels[resources[i].level_count++] = *slot_of(call, texture->buffers[level]);
        if (stage->resources[i].target)
            ET_TRY(bind_storage(call, stage->resources[i].target, &resources[i], error));
    }
    return ET_OK;
}

et_status et_draw_bind_call(const et_pass_call *call, et_bound_draw *bound, et_error *error)
{
    const et_settings *settings = call->settings;
    const et_shader_draw *draw = et_pass_draw(settings, call->pass);
    const et_linked_draw *linked = &bound->linked;
    ET_TRY(et_draw_link(&(et_draw_frame){settings, &call->camera, call->size, call->shapes}, draw,
                        &bound->linked, error));
    et_pipeline *pipeline = &bound->pipeline;
    *pipeline = (et_pipeline){.attributes = linked->attributes,
                              .vertex_count = linked->vertex_count,
                              .row_sign = linked->row_sign,
                              .depth_from_zero = settings->depth.range == ET_DEPTH_ZERO_TO_ONE,
                              .subpixel_bits = settings->verify.subpixel_bits,
                              .is_all_half = draw->is_all_half,
                              .regions = call->regions,
                              .region_count = call->region_count,
                              .is_guess = call->is_guess};
    memcpy(pipeline->workgroups, linked->workgroups, sizeof pipeline->workgroups);
    ET_TRY(bind_stage(call, &linked->stages[ET_SHADER_VERTEX], &pipeline->vertex, error));
    ET_TRY(bind_stage(call, &linked->stages[ET_SHADER_FRAGMENT], &pipeline->fragment, error));
    ET_TRY(bind_stage(call, &linked->stages[ET_SHADER_COMPUTE], &pipeline->compute, error));
    for (int location = 0; location < ET_MAX_TARGETS; location++) {
        const et_draw_target *target = linked->outputs[location];
        et_bound_target *attached = &pipeline->targets[location];
        if (!target)
            continue;
        attached->image = *slot_of(call, target->buffer);
        attached->blend = target->blend;
        ET_TRY(bind_target(call, target, attached->image, &attached->over, error));
    }
    return ET_OK;
}

/* Makes the bounds of some channels whatever the GPU left in them. */
static void excuse_channels(const et_slot *bounds, const et_image *supplied, unsigned channels)
{
    const et_format_info *format = et_format_describe(supplied->format);
    uint8_t excused[4 * sizeof(float)] = {0};
    for (int c = 0; c < format->channels; c++)
        for (int bit = format->offset[c]; (channels >> c & 1) && bit < format->offset[c] + format->bits[c];
             bit++)
            excused[bit / 8] |= (uint8_t)(1 << bit % 8);
    for (int y = 0; y < supplied->height; y++) {
        const uint8_t *actual = et_image_row(supplied, y);
        uint8_t *lower = et_image_row(&bounds->image, y), *upper = et_image_row(&bounds->upper, y);
        for (int i = 0; i < supplied->width * format->bytes; i++) {
            const uint8_t mask = excused[i % format->bytes];
            lower[i] = (uint8_t)((lower[i] & ~mask) | (actual[i] & mask));
            upper[i] = (uint8_t)((upper[i] & ~mask) | (actual[i] & mask));
        }
    }
}

/* The judge takes channels from the first to the last that is written, so those between are excused here. */
static et_status note_written(const et_pass_call *call, const et_draw_target *target, unsigned channels,
                              et_error *error)
{
    const et_buffer buffer = et_buffer_named(call->settings, target->buffer);
    const et_slot *slot = &call->buffers[buffer];
    if (!slot->image.data)
        return ET_OK;
    channels &= (1U << et_format_describe(slot->image.format)->channels) - 1;
    if (!channels)
        return ET_FAIL(error, ET_ERROR_ARGUMENT, "draw %s: the shader writes no channel that %s has",
                       et_pass_name_in(call->settings, call->pass), target->buffer);
    const int count = 32 - __builtin_clz(channels);
    const unsigned gaps = ~channels & ((1U << count) - 1);
    if (call->written_channels)
        call->written_channels[buffer] = count;
    if (gaps && call->supplied && call->supplied->of[buffer].data)
        excuse_channels(slot, &call->supplied->of[buffer], gaps);
    return ET_OK;
}

static void pass_on_note(void *user, et_source_line line, const char *name,
                         __attribute__((unused)) et_scalar_type type, const double *values, int count)
{
    const et_trace *trace = user;
    trace->note_line(trace->user, line.file, line.number, name, values, count);
}

static et_status run_bound(const et_pass_call *call, const et_bound_draw *bound, bool on_ranges,
                           et_error *error)
{
    et_trace listener = call->trace ? *call->trace : (et_trace){0};
    const et_pipeline_trace trace = {listener.x, listener.y, pass_on_note, &listener};
    et_pipeline pipeline = bound->pipeline;
    pipeline.trace = call->trace ? &trace : NULL;
    et_pipeline_outcome outcome;
    ET_TRY(et_pipeline_run(call->context, &pipeline, on_ranges, &outcome, error));
    for (int location = 0; location < ET_MAX_TARGETS; location++)
        if (bound->linked.outputs[location])
            ET_TRY(note_written(call, bound->linked.outputs[location], outcome.written_channels[location],
                                error));
    return ET_OK;
}

static et_status run(const et_pass_call *call, bool on_ranges, et_error *error)
{
    et_bound_draw bound;
    et_status status = et_draw_bind_call(call, &bound, error);
    if (status == ET_OK)
        status = run_bound(call, &bound, on_ranges, error);
    et_linked_draw_release(&bound.linked);
    return status;
}

static et_status run_exactly(const et_pass_call *call, et_error *error)
{
    return run(call, false, error);
}

static et_status run_on_ranges(const et_pass_call *call, et_error *error)
{
    return run(call, true, error);
}

static et_buffer_set reads(const et_pass_query *query)
{
    return query->settings->graph.reads[query->pass - ET_PASS_FIRST_DRAW];
}

static int footprint(__attribute__((unused)) const et_settings *settings)
{
    return ET_MAX_SIDE;
}

/* A draw states its samplers, so no other filter is tried as an excuse. */
static bool states_samplers(__attribute__((unused)) const et_settings *settings)
{
    return true;
}

/* The pipeline chooses its own instruction set. */
#define ON_EVERY_ISA(kernel)                                                                                 \
    {                                                                                                        \
        kernel, kernel, kernel, kernel, kernel                                                               \
    }
_Static_assert(ET_ISA_COUNT == 5, "each instruction set has a kernel");

const et_pass_info et_user_draw_pass = {.reads = reads,
                                        .footprint = footprint,
                                        .samples_nearest = states_samplers,
                                        .exact = ON_EVERY_ISA(run_exactly),
                                        .range = ON_EVERY_ISA(run_on_ranges)};
