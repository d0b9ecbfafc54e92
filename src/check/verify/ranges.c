#include "check/verify/ranges.h"

#include "base/fail.h"
#include "base/float_mode.h"
#include "base/meter.h"
#include "check/geometry/geometry.h"
#include "check/verify/regions.h"
#include "frame/call.h"
#include "frame/supplied.h"
#include "pass/allowance.h"

/* How many texels a LINEAR sampler may miss a centre by. A sampler rounds its coordinate to sub-texel steps
 * within 0.6 of one (D3D11 §3.2.4.1), so an error of 0.4 steps can become a whole step. */
static float centre_error(const et_settings *settings, const et_image *image)
{
    const float step = et_allowed_errors[ET_ALLOWED_TEXEL].typical;
    const float error =
        et_allowed_by(settings, ET_ALLOWED_CENTRE) * 0x1p-23f * (float)et_max(image->width, image->height);
    return error + (error < 0.4f * step ? et_allowed_by(settings, ET_ALLOWED_CENTRE_SNAP) : step);
}

et_slot et_ranges_slot(const et_settings *settings, et_image lower, et_image upper)
{
    return (et_slot){lower,
                     upper,
                     {settings->storage.half, settings->storage.unorm},
                     et_allowance_for(settings, lower.format)};
}

int et_judged_channels(const et_settings *settings, et_buffer buffer, const et_image *as_supplied)
{
    int meant = et_buffer_channels(settings, buffer);
    if (settings->formats[buffer] != ET_FORMAT_NONE)
        meant = et_min(meant, et_format_describe(settings->formats[buffer])->channels);
    return et_min(meant, et_format_describe(as_supplied->format)->channels);
}

int et_bounded_channels(const et_ranges *ranges, et_buffer buffer, const et_image *as_supplied)
{
    const int meant = et_judged_channels(ranges->inputs.settings, buffer, as_supplied);
    return ranges->written_channels[buffer] ? et_min(meant, ranges->written_channels[buffer]) : meant;
}

static void merge_plan(et_plan *all, const et_plan *part)
{
    all->size = part->size;
    all->order = part->order;
    all->passes |= part->passes;
    all->computed |= part->computed;
    all->used |= part->used;
    for (et_pass pass = 0; pass < ET_PASS_CAPACITY; pass++)
        all->reads[pass] |= part->reads[pass];
    for (et_buffer buffer = 0; buffer < ET_BUFFER_CAPACITY; buffer++)
        if (part->shapes.of[buffer].width)
            all->shapes.of[buffer] = part->shapes.of[buffer];
}

et_status et_ranges_plan(et_ranges *ranges, et_context *context, const et_inputs *inputs,
                         et_buffer_set wanted, et_error *error)
{
    ranges->context = context;
    ranges->inputs = *inputs;
    ranges->bounds = (et_bounds){0};
    ranges->plan = (et_plan){0};
    memset(ranges->written_channels, 0, sizeof ranges->written_channels);
    if (!inputs->settings)
        return ET_FAIL(error, ET_ERROR_ARGUMENT, "the inputs have no settings");
    ET_EACH_BUFFER (buffer, wanted)
        if (et_buffer_writer(inputs->settings, buffer) == ET_PASS_COUNT)
            return ET_FAIL(error, ET_ERROR_ARGUMENT, "no pass writes %s",
                           et_buffer_name(inputs->settings, buffer) ? et_buffer_name(inputs->settings, buffer)
                                                                    : "a buffer of that number");
    /* A plan for each pass, since a buffer that is computed to be judged is still supplied to the next. */
    for (et_pass pass = 0; pass < ET_PASS_CAPACITY; pass++) {
        const et_buffer_set outputs = wanted & et_pass_outputs(inputs->settings, pass);
        if (!outputs && (wanted || pass > 0))
            continue;
        et_plan part;
        ET_TRY(et_plan_make(inputs, outputs, outputs, &part, error));
        merge_plan(&ranges->plan, &part);
    }
    ET_EACH_BUFFER (buffer, et_images_present(&inputs->supplied))
        ET_TRY(et_supplied_restore(inputs->settings, buffer, &inputs->supplied.of[buffer],
                                   ranges->plan.shapes.of[buffer].format, &ranges->restored[buffer],
                                   &ranges->inputs.supplied.of[buffer], error));
    return ET_OK;
}

et_ranges et_ranges_fork(const et_ranges *ranges)
{
    return (et_ranges){.context = ranges->context,
                       .inputs = ranges->inputs,
                       .plan = ranges->plan,
                       .filters_centres = ranges->filters_centres,
                       .bounds = ranges->bounds};
}

void et_ranges_release(et_ranges *ranges)
{
    for (et_buffer buffer = 0; buffer < ET_BUFFER_CAPACITY; buffer++) {
        et_block_release(&ranges->restored[buffer]);
        et_block_release(&ranges->lower[buffer]);
        et_block_release(&ranges->upper[buffer]);
    }
    et_block_release(&ranges->rects);
}

et_status et_ranges_call(const et_ranges *ranges, et_pass pass, et_pass_call *call, et_error *error)
{
    const et_inputs *inputs = &ranges->inputs;
    ET_TRY(et_pass_call_make(ranges->context, inputs->settings, inputs->scene, ranges->plan.size,
                             &inputs->supplied, 0, call, error));
    call->pass = pass;
    call->is_guess = ranges->is_guess;
    call->shapes = &ranges->plan.shapes;
    ET_EACH_BUFFER (buffer, ranges->plan.reads[pass]) {
        const et_image known = inputs->supplied.of[buffer];
        call->buffers[buffer] = known.data ? et_ranges_slot(inputs->settings, known, known)
                                           : et_ranges_slot(inputs->settings, ranges->bounds.lower.of[buffer],
                                                            ranges->bounds.upper.of[buffer]);
        et_slot *slot = &call->buffers[buffer];
        if (ranges->filters_centres && et_ranges_may_widen(ranges, pass) &&
            !et_holds_integers(et_format_describe(slot->image.format)))
            slot->allowance.centre = centre_error(inputs->settings, &slot->image);
    }
    return ET_OK;
}

/* A byte a pixel at 1920x1080 falls just short of a huge page, and small pages fault in slower than they
 * fill. */
et_status et_fresh_image(et_block *block, et_image shape, et_image *image, et_error *error)
{
    const size_t huge_page = 2 << 20, bytes = (size_t)shape.width * (size_t)shape.height *
                                              (size_t)et_format_describe(shape.format)->bytes;
    if (bytes > huge_page / 2 && bytes < huge_page && !et_block_reserve(block, huge_page, 0))
        return ET_OUT_OF_MEMORY(error);
    return et_image_in_block(block, shape, image, error);
}

et_status et_ranges_bind_output(et_ranges *ranges, et_buffer buffer, et_pass_call *call, et_error *error)
{
    const et_image shape = ranges->plan.shapes.of[buffer];
    et_image *lower = &ranges->bounds.lower.of[buffer], *upper = &ranges->bounds.upper.of[buffer];
    ET_TRY(et_fresh_image(&ranges->lower[buffer], shape, lower, error));
    *upper = *lower;
    if (call->settings->verify.allow != ET_ALLOW_EXACT)
        ET_TRY(et_fresh_image(&ranges->upper[buffer], shape, upper, error));
    call->buffers[buffer] = et_ranges_slot(call->settings, *lower, *upper);
    return ET_OK;
}

et_status et_ranges_compute(et_ranges *ranges, et_pass pass, et_buffer_set outputs, const et_regions *regions,
                            et_error *error)
{
    et_pass_call call;
    ET_TRY(et_ranges_call(ranges, pass, &call, error));
    ET_EACH_BUFFER (buffer, outputs)
        ET_TRY(et_ranges_bind_output(ranges, buffer, &call, error));
    call.written_channels = ranges->written_channels;
    call.supplied = &ranges->inputs.supplied;
    if (regions) {
        call.regions = regions->rects;
        call.region_count = regions->count;
    }
    const et_pass_info *info = et_pass_describe(pass);
    const et_isa isa = et_context_isa(ranges->context);
    const bool is_exact = call.settings->verify.allow == ET_ALLOW_EXACT;
    if (info->draws_scene && !is_exact)
        return et_geometry_bounds(pass, &call, error);
    const double before = et_context_steps(ranges->context);
    ET_TRY(et_pass_call_run(pass, is_exact ? info->exact[isa] : info->range[isa], &call, error));
    ranges->steps[pass] = et_context_steps(ranges->context) - before;
    return ET_OK;
}

static et_size output_size(const et_ranges *ranges, et_pass pass)
{
    return et_image_size(
        &ranges->plan.shapes
             .of[et_first_buffer(ranges->plan.computed & et_pass_outputs(ranges->inputs.settings, pass))]);
}

static int margin_of(const et_ranges *ranges, et_pass writer, const int margins[ET_BUFFER_CAPACITY])
{
    const et_buffer_set carried = ranges->plan.computed & ~et_images_present(&ranges->inputs.supplied);
    int most = 0;
    ET_EACH_BUFFER (buffer, carried & et_pass_outputs(ranges->inputs.settings, writer))
        most = et_max(most, margins[buffer]);
    return most;
}

static int footprint_of(const et_ranges *ranges, et_pass reader, et_buffer input, int scale)
{
    const et_pass_info *info = et_pass_describe(reader);
    if (ranges->reach && reader == ranges->near_reader && !ranges->inputs.supplied.of[input].data)
        return ranges->reach;
    if (info->read_in_place & ET_BIT(input))
        return scale + 1;
    return info->footprint ? info->footprint(ranges->inputs.settings) : 0;
}

void et_ranges_margins(const et_ranges *ranges, et_pass_set passes, int margins[ET_BUFFER_CAPACITY])
{
    memset(margins, 0, ET_BUFFER_CAPACITY * sizeof *margins);
    ET_EACH_PASS_BACKWARD (reader, &ranges->plan.order)
        ET_EACH_BUFFER (input, passes & ET_BIT(reader) ? ranges->plan.reads[reader] : 0) {
            const et_size from = output_size(ranges, reader),
                          to = et_image_size(&ranges->plan.shapes.of[input]);
            const int scale =
                et_max(et_divide_up(to.width, from.width), et_divide_up(to.height, from.height));
            const int footprint = footprint_of(ranges, reader, input, scale);
            const int margin = margin_of(ranges, reader, margins) * scale +
                               et_max(footprint, !et_same_size(from, to)) + ranges->filters_centres;
            margins[input] = et_min(et_max(margins[input], margin), ET_MAX_SIDE);
        }
}

et_status et_ranges_compute_passes(et_ranges *ranges, et_pass_set passes, const et_regions *regions,
                                   et_error *error)
{
    int margins[ET_BUFFER_CAPACITY];
    et_ranges_margins(ranges, passes, margins);
    ET_EACH_PASS (pass, &ranges->plan.order) {
        if (!(passes & ET_BIT(pass)))
            continue;
        passes &= ~ET_BIT(pass);
        const et_buffer_set outputs = ranges->plan.computed & et_pass_outputs(ranges->inputs.settings, pass);
        const bool is_last = !passes;
        const int margin = margin_of(ranges, pass, margins);
        const bool is_whole =
            margin == ET_MAX_SIDE || (et_pass_describe(pass)->draws_scene && !ranges->is_guess);
        if (is_last || !regions || is_whole) {
            ET_TRY(et_ranges_compute(ranges, pass, outputs, is_last ? regions : NULL, error));
            continue;
        }
        et_regions near = {.size = output_size(ranges, pass)};
        if (!et_regions_around(regions, (et_size){margin, margin}, &ranges->rects, &near))
            return ET_OUT_OF_MEMORY(error);
        ET_TRY(et_ranges_compute(ranges, pass, outputs, &near, error));
    }
    return ET_OK;
}

bool et_ranges_may_widen(const et_ranges *ranges, et_pass pass)
{
    const et_settings *settings = ranges->inputs.settings;
    const et_pass_info *info = et_pass_describe(pass);
    return settings->verify.allow != ET_ALLOW_EXACT && !info->draws_scene &&
           !(info->samples_nearest && info->samples_nearest(settings));
}

et_pass_set et_ranges_widened(const et_ranges *ranges, et_pass pass)
{
    const et_settings *settings = ranges->inputs.settings;
    const et_buffer_set carried = ranges->plan.computed & ~et_images_present(&ranges->inputs.supplied);
    et_buffer_set upstream = ranges->plan.computed & et_pass_outputs(settings, pass), widened = 0;
    ET_EACH_PASS_BACKWARD (reader, &ranges->plan.order)
        if (upstream & et_pass_outputs(settings, reader))
            upstream |= ranges->plan.reads[reader] & carried;
    et_pass_set passes = 0;
    ET_EACH_PASS (writer, &ranges->plan.order) {
        const et_buffer_set outputs = upstream & et_pass_outputs(settings, writer);
        if (outputs && (et_ranges_may_widen(ranges, writer) || (ranges->plan.reads[writer] & widened))) {
            passes |= ET_BIT(writer);
            widened |= outputs;
        }
    }
    return passes;
}

et_status et_ranges_widen(et_ranges *ranges, et_pass pass, et_error *error)
{
    ranges->filters_centres = true;
    return et_ranges_compute_passes(ranges, et_ranges_widened(ranges, pass), NULL, error);
}

static et_status copy_bound(const et_image *bound, et_image *copy, et_error *error)
{
    ET_TRY(et_image_allocate(copy, bound->width, bound->height, bound->format, error));
    return et_image_convert(bound, copy, error);
}

static et_status compute_bounds(et_ranges *ranges, et_context *context, const et_inputs *inputs,
                                et_buffer_set wanted, et_bounds *bounds, et_error *error)
{
    ET_TRY(et_ranges_plan(ranges, context, inputs, wanted, error));
    ET_TRY(et_ranges_compute_passes(ranges, ranges->plan.passes, NULL, error));
    ET_EACH_BUFFER (buffer, wanted) {
        ET_TRY(copy_bound(&ranges->bounds.lower.of[buffer], &bounds->lower.of[buffer], error));
        ET_TRY(copy_bound(&ranges->bounds.upper.of[buffer], &bounds->upper.of[buffer], error));
    }
    return ET_OK;
}

et_status et_bounds_compute(et_context *context, const et_inputs *inputs, et_buffer_set wanted,
                            et_bounds *bounds, et_error *error)
{
    ET_REQUIRE(error, bounds);
    *bounds = (et_bounds){0};
    ET_REQUIRE(error, context, inputs);
    inputs = et_inputs_filled(inputs, &(et_inputs_room){0});
    ET_FLOAT_MODE_SCOPE(ET_KEEP_DENORMALS);
    et_ranges ranges = {0};
    const et_status status = compute_bounds(&ranges, context, inputs, wanted, bounds, error);
    et_ranges_release(&ranges);
    if (status != ET_OK)
        et_bounds_release(bounds);
    return status;
}

void et_bounds_release(et_bounds *bounds)
{
    if (!bounds)
        return;
    for (et_buffer buffer = 0; buffer < ET_BUFFER_CAPACITY; buffer++) {
        et_image_free(&bounds->lower.of[buffer]);
        et_image_free(&bounds->upper.of[buffer]);
    }
}
