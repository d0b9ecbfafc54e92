/* Runs a guess: bounds the failed buffers under it, reusing what it leaves as it was, and judges them. */
#include "check/diagnose/search.h"

#include "base/fail.h"
#include "base/meter.h"
#include "check/geometry/geometry.h"
#include "check/verify/regions.h"
#include "frame/call.h"
#include "frame/supplied.h"
#include "image/texel.h"

#include <math.h>

enum {
    HUGE_PAGE = 2 << 20
};

/* The probe is one too. */
static bool is_sample(const et_search *search, const et_regions *regions)
{
    return regions && regions->rects == search->sample.runs;
}

static bool has_output_transform(const et_guess *guess)
{
    return et_transform_moves(&guess->output) || guess->output.map || guess->output.curve;
}

static et_status plan(et_search *search, et_trial *trial, et_buffer_set judged)
{
    const et_guess *guess = trial->guess;
    trial->settings = guess->settings;
    et_inputs inputs = {&trial->settings, guess->scene, search->given->inputs.supplied};
    if (guess->maps_unrounded) {
        const int channels = et_format_describe(inputs.supplied.of[search->buffer].format)->channels;
        trial->settings.formats[search->buffer] = et_format_find(ET_KIND_FLOAT, 32, channels);
        trial->settings.size = search->given->plan.size;
        inputs.supplied.of[search->buffer] = (et_image){0};
    }
    trial->ranges.filters_centres = search->filters_centres;
    trial->ranges.is_guess = true;
    trial->ranges.near_reader = search->pass;
    trial->ranges.reach = trial == &search->surveyed || trial == &search->rival ? 0 : search->reach;
    ET_TRY(et_ranges_plan(&trial->ranges, search->given->context, &inputs, judged, NULL));
    trial->actual = guess->maps_unrounded ? search->given->inputs.supplied : trial->ranges.inputs.supplied;
    const et_image *shape = &trial->ranges.plan.shapes.of[search->buffer];
    /* What is carried in a changed form is not computed again, so the guess may need nothing more of its
     * pass. */
    ET_EACH_BUFFER (seen, et_images_present(&guess->seen.lower) & ~et_images_present(&inputs.supplied))
        if (trial->ranges.plan.computed &
            et_pass_outputs(&trial->settings, et_buffer_writer(&trial->settings, seen)) &
            ~et_images_present(&search->given->bounds.lower))
            return ET_ERROR_UNSUPPORTED;
    return et_same_size(et_image_size(shape), search->size) ? ET_OK : ET_ERROR_UNSUPPORTED;
}

/* The inputs that the guess changes, by their format or by what the shader saw of them. */
static et_buffer_set changed_inputs(et_search *search, const et_trial *trial)
{
    et_buffer_set changed = et_images_present(&trial->guess->seen.lower);
    ET_EACH_BUFFER (buffer, et_images_present(&trial->ranges.inputs.supplied)) {
        const et_image *given = &search->given->inputs.supplied.of[buffer];
        const et_image *restored = &trial->ranges.inputs.supplied.of[buffer];
        changed |= restored->format != given->format ? ET_BIT(buffer) : 0;
        if (restored->data != given->data)
            search->work += 3.0 * ET_WORK_TO_CONVERT * given->width * given->height;
    }
    return changed;
}

/* A format concerns its buffer's writer, and through the buffer those that read it. That of depth is also the
 * depth test's. */
static et_pass_set affected_passes(const et_settings *guessed, const et_settings *declared)
{
    et_settings others = *guessed;
    et_pass_set writers = 0;
    for (et_buffer buffer = 0; buffer < ET_BUFFER_CAPACITY; buffer++) {
        if (others.formats[buffer] == declared->formats[buffer] || buffer == ET_BUFFER_DEPTH)
            continue;
        others.formats[buffer] = declared->formats[buffer];
        const et_pass writer = et_buffer_writer(guessed, buffer);
        writers |= writer == ET_PASS_COUNT ? 0 : ET_BIT(writer);
    }
    return writers | et_settings_affect(&others, declared);
}

/* Lends the given bounds of what the guess leaves as it was, and returns the passes that must run. */
static et_pass_set lend_unchanged(et_search *search, et_trial *trial)
{
    const et_guess *guess = trial->guess;
    const et_settings *declared = search->given->inputs.settings;
    const et_bounds *given = &search->given->bounds;
    et_ranges *ranges = &trial->ranges;
    et_pass_set affected = affected_passes(&guess->settings, declared), passes = 0;
    if (guess->settings.verify.allow != declared->verify.allow)
        affected = ~(et_pass_set)0;
    if (guess->maps_unrounded || guess->remaker || guess->scene != search->given->inputs.scene)
        affected |= ET_BIT(search->pass);
    const et_buffer_set seen = et_images_present(&guess->seen.lower);
    et_buffer_set changed = changed_inputs(search, trial);
    ET_EACH_PASS (pass, &ranges->plan.order) {
        const et_buffer_set outputs = ranges->plan.computed & et_pass_outputs(&trial->settings, pass);
        const bool is_stale =
            (affected & ET_BIT(pass)) || (ranges->plan.reads[pass] & changed) ||
            (outputs & ~et_images_present(&given->lower)) ||
            (ranges->filters_centres != search->given->filters_centres && et_ranges_may_widen(ranges, pass));
        if (outputs && is_stale && !(outputs & seen)) {
            passes |= ET_BIT(pass);
            changed |= outputs;
            continue;
        }
        ET_EACH_BUFFER (buffer, outputs) {
            const et_bounds *source = seen & ET_BIT(buffer) ? &guess->seen : given;
            ranges->bounds.lower.of[buffer] = source->lower.of[buffer];
            ranges->bounds.upper.of[buffer] = source->upper.of[buffer];
        }
    }
    ET_EACH_BUFFER (buffer, seen & et_images_present(&ranges->inputs.supplied))
        ranges->inputs.supplied.of[buffer] = guess->seen.lower.of[buffer];
    return passes;
}

/* The parts of the untransformed output from which the regions come. */
static et_status trace_regions(et_trial *trial, const et_regions *regions, et_regions *traced)
{
    const et_transform *output = &trial->guess->output;
    const et_size size = regions->size;
    if (!et_block_reserve(&trial->mirrored, (size_t)regions->count * sizeof(et_rect), 0))
        return ET_ERROR_MEMORY;
    et_rect *rects = trial->mirrored.data;
    for (int i = 0; i < regions->count; i++) {
        et_rect rect = regions->rects[i];
        if (output->flips_columns)
            rect = (et_rect){size.width - rect.x1, rect.y0, size.width - rect.x0, rect.y1};
        if (output->flips_rows)
            rect = (et_rect){rect.x0, size.height - rect.y1, rect.x1, size.height - rect.y0};
        rects[i] = rect;
    }
    const et_regions mirrored = *traced = (et_regions){rects, regions->count, size};
    const int margin = et_max(et_max(output->dx, -output->dx), et_max(output->dy, -output->dy));
    return !margin || et_regions_around(&mirrored, (et_size){margin, margin}, &trial->rects, traced)
               ? ET_OK
               : ET_ERROR_MEMORY;
}

/* With the room that et_fresh_image() would ask for. */
static bool reserve_sparse_image(et_block *block, const et_image *shape)
{
    const size_t bytes =
        (size_t)shape->width * (size_t)shape->height * (size_t)et_format_describe(shape->format)->bytes;
    return et_block_reserve_sparse(block, bytes < HUGE_PAGE && 2 * bytes > HUGE_PAGE ? HUGE_PAGE : bytes);
}

/* A guess may make a draw read beyond its reach, which must then give the same on every run. */
static bool reserve_bound(const et_ranges *ranges, et_block *block, const et_image *shape)
{
    const size_t capacity = block->capacity;
    if (!reserve_sparse_image(block, shape))
        return false;
    if (ranges->reach && block->capacity != capacity)
        memset(block->data, 0, block->capacity);
    return true;
}

/* For the bounds that the passes will write in a few regions. */
static et_status reserve_sparse_bounds(et_trial *trial, et_pass_set passes)
{
    et_ranges *ranges = &trial->ranges;
    ET_EACH_BUFFER (buffer, ranges->plan.computed) {
        const et_image *shape = &ranges->plan.shapes.of[buffer];
        if ((passes & ET_BIT(et_buffer_writer(&trial->settings, buffer))) &&
            !(reserve_bound(ranges, &ranges->lower[buffer], shape) &&
              reserve_bound(ranges, &ranges->upper[buffer], shape)))
            return ET_ERROR_MEMORY;
    }
    return ET_OK;
}

static et_status transform_outputs(et_search *search, et_trial *trial, const et_regions *regions)
{
    ET_EACH_BUFFER (buffer, has_output_transform(trial->guess) ? search->failed : 0) {
        const et_image *shape = &trial->actual.of[buffer];
        et_image *lower = &trial->bounds.lower.of[buffer], *upper = &trial->bounds.upper.of[buffer];
        const et_range_image from = {*lower, *upper};
        if (regions && !(reserve_sparse_image(&trial->lower[buffer], shape) &&
                         reserve_sparse_image(&trial->upper[buffer], shape)))
            return ET_ERROR_MEMORY;
        ET_TRY(et_image_in_block(&trial->lower[buffer], *shape, lower, NULL));
        ET_TRY(et_image_in_block(&trial->upper[buffer], *shape, upper, NULL));
        et_transform_output(search->given->context, &trial->guess->output, &from,
                            &(et_range_image){*lower, *upper}, regions);
        search->work += 2 * ET_WORK_TO_CONVERT * et_search_pixels(search, regions);
    }
    return ET_OK;
}

/* `regions` are those of the input, or NULL. */
static void make_input(et_search *search, et_changed_input *input, const et_regions *regions)
{
    et_transform_input(search->given->context, &input->transform, &input->from, &input->to, regions);
    input->is_whole = !regions;
    search->work +=
        (et_transform_moves(&input->transform) ? ET_WORK_TO_COPY : ET_WORK_TO_CONVERT) *
        (regions ? et_regions_area(regions) : (double)input->to.lower.width * input->to.lower.height);
}

void et_guess_complete_inputs(et_search *search, const et_guess *guess)
{
    for (et_changed_input *input = guess->changed; input; input = input->next)
        if (!input->is_whole)
            make_input(search, input, NULL);
}

/* Makes the inputs that the guess changes, as far as the passes read them for the regions. */
static et_status make_changed_inputs(et_search *search, et_trial *trial, const et_regions *regions)
{
    int margins[ET_BUFFER_CAPACITY];
    if (trial->guess->changed)
        et_ranges_margins(&trial->ranges, trial->ranges.plan.passes, margins);
    for (et_changed_input *input = trial->guess->changed; input; input = input->next) {
        if (input->is_whole)
            continue;
        const int margin = margins[input->buffer] + 2;
        et_regions read = {.size = et_image_size(&input->to.lower)};
        const bool is_whole =
            !regions || trial->guess->bounder || margin >= et_min(read.size.width, read.size.height) / 8;
        if (!is_whole && !et_regions_around(regions, (et_size){margin, margin}, &trial->ranges.rects, &read))
            return ET_ERROR_MEMORY;
        make_input(search, input, is_whole ? NULL : &read);
    }
    return ET_OK;
}

/* Gives the ranges the scene as the guess has it, as far as the regions show it. */
static et_status make_scene(et_search *search, et_trial *trial, const et_regions *regions)
{
    et_pass_call call;
    ET_TRY(et_pass_call_make(search->given->context, &trial->settings, trial->guess->scene,
                             trial->ranges.plan.size, NULL, 0, &call, NULL));
    if (regions) {
        ET_TRY(et_scene_thin(search, trial, &call, regions));
        call.scene = &trial->thinned;
    }
    trial->ranges.inputs.scene =
        trial->guess->remaker ? trial->guess->remaker(search, trial, &call) : call.scene;
    return search->status;
}

/* Runs the passes for those regions of the failed buffers, before any transform of the output. */
static et_status run_passes(et_search *search, et_trial *trial, et_pass_set passes, bool uses_scene,
                            const et_regions *regions)
{
    if (uses_scene)
        ET_TRY(make_scene(search, trial, regions));
    ET_TRY(make_changed_inputs(search, trial, regions));
    if (regions)
        ET_TRY(reserve_sparse_bounds(trial, passes));
    return et_ranges_compute_passes(&trial->ranges, passes, regions, NULL);
}

static et_status bound(et_search *search, et_trial *trial, et_pass_set passes, const et_regions *regions)
{
    const et_guess *guess = trial->guess;
    et_regions traced;
    if (regions)
        ET_TRY(trace_regions(trial, regions, &traced));
    const bool uses_scene = et_search_draws(search) && (passes || guess->bounder);
    ET_TRY(run_passes(search, trial, passes, uses_scene, regions ? &traced : NULL));
    trial->bounds = trial->ranges.bounds;
    if (guess->bounder)
        ET_TRY(guess->bounder(search, trial, regions ? &traced : NULL));
    return transform_outputs(search, trial, regions);
}

/* The trial's ranges, with the failed buffers and their bounds as they are finally judged. */
static et_ranges as_judged(const et_search *search, const et_trial *trial)
{
    et_ranges ranges = trial->ranges;
    ET_EACH_BUFFER (buffer, search->failed) {
        ranges.inputs.supplied.of[buffer] = trial->actual.of[buffer];
        ranges.plan.shapes.of[buffer].format = trial->actual.of[buffer].format;
        ranges.bounds.lower.of[buffer] = trial->bounds.lower.of[buffer];
        ranges.bounds.upper.of[buffer] = trial->bounds.upper.of[buffer];
    }
    return ranges;
}

/* Such pixels are undefined too, so a sample does without the mask. */
static et_status mask_unjudged(et_search *search, et_trial *trial)
{
    const et_image *given = &search->results[search->buffer].mask;
    trial->mask = et_pool_zeros(search, &trial->memory, search->size, ET_FORMAT_R8);
    if (!trial->mask.data)
        return ET_ERROR_MEMORY;
    if (given->data)
        ET_TRY(et_image_convert(given, &trial->mask, NULL));
    return et_mask_unjudged(&trial->ranges, &trial->mask, NULL);
}

static void add_up(et_trial *trial, et_buffer_set judged)
{
    trial->total = (et_tally){0};
    ET_EACH_BUFFER (buffer, judged) {
        et_tally tally = trial->judgements[buffer].tally;
        const et_format_info *format = et_format_describe(trial->actual.of[buffer].format);
        const double unit = format->kind == ET_KIND_FLOAT ? 1 : et_texel_step(format, 0, 0.5);
        tally.excess *= unit;
        tally.width *= unit;
        et_tally_add(&trial->total, &tally);
    }
}

static et_status judge(et_search *search, et_trial *trial, et_buffer_set judged, const et_regions *regions)
{
    memset(trial->judgements, 0, sizeof trial->judgements);
    if (!regions && et_leaves_unjudged(&trial->ranges.inputs, search->buffer))
        ET_TRY(mask_unjudged(search, trial));
    ET_EACH_BUFFER (buffer, judged) {
        et_judgement *judgement = &trial->judgements[buffer];
        *judgement = et_judgement_of(&search->results[buffer]);
        if (trial->mask.data)
            judgement->mask = trial->mask;
        judgement->channels =
            et_min(judgement->channels, et_format_describe(trial->actual.of[buffer].format)->channels);
        if (is_sample(search, regions))
            continue;
        et_image *states = &judgement->states;
        ET_TRY(et_fresh_image(&trial->states[buffer], search->results[buffer].states, states, NULL));
        if (regions)
            memset(states->data, 0, (size_t)states->stride * (size_t)states->height);
    }
    const et_ranges ranges = as_judged(search, trial);
    ET_TRY((trial->bounds.lower.of[search->buffer].data ? et_judge_bounded : et_judge_pass)(
        &ranges, search->pass, regions, trial->judgements, NULL));
    add_up(trial, judged);
    return ET_OK;
}

/* Runs the base without its map of the output, if the lender does not hold those runs yet. */
static et_status stock_lender(et_search *search, et_lender *lender, bool is_unrounded,
                              const et_regions *regions)
{
    if (lender->runs >= regions->count)
        return ET_OK;
    et_trial *trial = &lender->trial;
    lender->guess = search->base;
    lender->guess.maps_unrounded = is_unrounded;
    lender->runs = 0;
    trial->guess = &lender->guess;
    et_pool_release(&trial->memory);
    ET_TRY(plan(search, trial, search->failed));
    const et_pass_set passes = lend_unchanged(search, trial);
    search->work += et_work_unmetered(search, &trial->settings, passes, regions);
    et_regions traced;
    ET_TRY(trace_regions(trial, regions, &traced));
    ET_TRY(run_passes(search, trial, passes, et_search_draws(search) && passes, &traced));
    lender->runs = regions->count;
    return ET_OK;
}

static bool is_same_view(const et_image *a, const et_image *b)
{
    return a->data == b->data && a->stride == b->stride && a->format == b->format;
}

/* What a pass would read of a buffer. */
static const et_image *input_in(const et_ranges *ranges, et_buffer buffer)
{
    const et_image *supplied = &ranges->inputs.supplied.of[buffer];
    return supplied->data ? supplied : &ranges->bounds.lower.of[buffer];
}

static bool shares_frame_with_base(const et_search *search, const et_guess *guess)
{
    const et_guess *base = &search->base;
    const et_transform *own = &guess->output, *other = &base->output;
    return guess->scene == base->scene && guess->remaker == base->remaker &&
           guess->settings.verify.allow == base->settings.verify.allow && own->dx == other->dx &&
           own->dy == other->dy && own->flips_rows == other->flips_rows &&
           own->flips_columns == other->flips_columns;
}

/* Of the passes that must run, takes out those that the base runs on the same inputs, and far enough round
 * the regions, and lends its bounds. Those of `kept` stay. */
static et_status lend_from_base(et_search *search, et_trial *trial, const et_regions *regions,
                                et_pass_set kept, et_pass_set *passes)
{
    const et_guess *guess = trial->guess;
    if (!(*passes & ~kept) || !shares_frame_with_base(search, guess))
        return ET_OK;
    const et_pass_set unaffected =
        *passes & ~kept & ~affected_passes(&guess->settings, &search->base.settings);
    et_lender *lender = &search->lenders[guess->maps_unrounded][search->filters_centres];
    const et_status status =
        unaffected ? stock_lender(search, lender, guess->maps_unrounded, regions) : ET_ERROR_UNSUPPORTED;
    if (status != ET_OK)
        return status == ET_ERROR_MEMORY ? status : ET_OK;

    et_ranges *ranges = &trial->ranges;
    const et_ranges *held = &lender->trial.ranges;
    int needed[ET_BUFFER_CAPACITY], margins[ET_BUFFER_CAPACITY];
    et_ranges_margins(ranges, ranges->plan.passes, needed);
    et_ranges_margins(held, held->plan.passes, margins);
    ET_EACH_PASS (pass, &ranges->plan.order) {
        const et_buffer_set outputs = ranges->plan.computed & et_pass_outputs(&trial->settings, pass);
        bool is_same = (unaffected & ET_BIT(pass)) && ranges->plan.reads[pass] == held->plan.reads[pass];
        ET_EACH_BUFFER (input, is_same ? ranges->plan.reads[pass] : 0)
            is_same &= is_same_view(input_in(ranges, input), input_in(held, input));
        ET_EACH_BUFFER (output, is_same ? outputs : 0)
            is_same &= held->bounds.lower.of[output].data && needed[output] <= margins[output];
        ET_EACH_BUFFER (output, is_same ? outputs : 0) {
            ranges->bounds.lower.of[output] = held->bounds.lower.of[output];
            ranges->bounds.upper.of[output] = held->bounds.upper.of[output];
        }
        *passes &= is_same ? ~ET_BIT(pass) : *passes;
    }
    return ET_OK;
}

static et_status run(et_search *search, et_trial *trial, const et_regions *regions)
{
    const et_guess *guess = trial->guess;
    const bool is_bounded = guess->is_bounded || guess->bounder || has_output_transform(guess);
    const bool by_scene = et_is_judged_from_scene(&guess->settings, search->pass) && !is_bounded;
    const et_buffer_set judged = is_bounded ? search->failed : search->judged;
    const et_status planned = plan(search, trial, judged);
    /* What is judged from the scene has no bounds to lend. */
    const et_pass_set own = by_scene ? ET_BIT(search->pass) : 0;
    et_pass_set passes = planned == ET_OK ? lend_unchanged(search, trial) : 0;
    if (is_sample(search, regions) && (search->base.clause_count || guess->maps_unrounded))
        ET_TRY(lend_from_base(search, trial, regions, own, &passes));
    passes |= planned == ET_OK ? own : 0;
    const et_regions *priced = planned == ET_OK ? regions : &(et_regions){0};
    if (is_sample(search, regions) &&
        et_search_cannot_afford(search, et_work_of_passes(search, &trial->settings, passes, priced),
                                regions)) {
        search->was_cut_short = true;
        return ET_ERROR_LIMIT;
    }
    search->work += et_work_unmetered(search, &trial->settings, passes, priced);
    ET_TRY(planned);
    trial->bounds = (et_bounds){0};
    trial->mask = (et_image){0};
    ET_TRY(by_scene ? run_passes(search, trial, passes & ~own, true, regions)
                    : bound(search, trial, passes, regions));
    return judge(search, trial, judged, regions);
}

bool et_trial_run(et_search *search, et_trial *trial, const et_guess *guess, const et_regions *regions)
{
    if (guess->is_refused || guess->clause_count > ET_MAX_MISTAKES || et_search_is_over(search))
        return false;
    trial->guess = guess;
    et_pool_release(&trial->memory);
    const double work = search->work, steps = et_context_steps(search->given->context);
    const et_status status = run(search, trial, regions);
    search->work += ET_WORK_OF_A_STEP * (et_context_steps(search->given->context) - steps);
    const double set_aside = regions ? 0 : fmin(search->work - work, search->for_wholes);
    search->for_wholes -= set_aside;
    search->budget += set_aside;
    if (status == ET_ERROR_MEMORY)
        search->status = status;
    return status == ET_OK;
}

void et_trial_adopt(et_search *search, const et_judgement judgements[ET_BUFFER_CAPACITY])
{
    et_trial *first = &search->first;
    first->actual = search->given->inputs.supplied;
    if (!et_is_judged_from_scene(&search->original.settings, search->pass))
        first->bounds = search->given->bounds;
    ET_EACH_BUFFER (buffer, search->judged)
        first->judgements[buffer] = judgements[buffer];
    add_up(first, search->judged);
}

bool et_trial_is_legal(const et_trial *trial)
{
    for (et_buffer buffer = 0; buffer < ET_BUFFER_CAPACITY; buffer++)
        if (et_judgement_fails(&trial->judgements[buffer]))
            return false;
    return true;
}

et_doubt_kind et_trial_doubt(et_search *search, const et_trial *trial)
{
    const et_ranges ranges = as_judged(search, trial);
    et_doubt doubt = {ET_DOUBT_NONE, "", ""};
    ET_EACH_BUFFER (buffer, search->failed)
        if (!doubt.kind && search->status == ET_OK)
            search->status = et_find_doubt(&ranges, buffer, &trial->judgements[buffer], &doubt, NULL);
    return doubt.kind;
}

void et_trial_release(et_trial *trial)
{
    et_ranges_release(&trial->ranges);
    et_pool_release(&trial->memory);
    for (et_buffer buffer = 0; buffer < ET_BUFFER_CAPACITY; buffer++) {
        et_block_release(&trial->states[buffer]);
        et_block_release(&trial->lower[buffer]);
        et_block_release(&trial->upper[buffer]);
    }
    et_block_release(&trial->mirrored);
    et_block_release(&trial->rects);
    et_block_release(&trial->indices);
}

et_status et_trial_call(et_search *search, et_trial *trial, et_pass pass, et_pass_call *call,
                        et_buffer output, et_format format, const et_regions *regions)
{
    const bool is_exact = call->settings->verify.allow == ET_ALLOW_EXACT;
    if (!call->buffers[output].image.data) {
        const et_image lower = et_pool_image(search, &trial->memory, call->size, format);
        const et_image upper = is_exact ? lower : et_pool_image(search, &trial->memory, call->size, format);
        if (!upper.data)
            return ET_ERROR_MEMORY;
        call->buffers[output] = et_ranges_slot(call->settings, lower, upper);
    }
    call->regions = regions ? regions->rects : NULL;
    call->region_count = regions ? regions->count : 0;
    search->work += et_work_of_passes(search, call->settings, ET_BIT(pass), regions);
    const et_pass_info *info = et_pass_describe(pass);
    const et_isa isa = et_context_isa(call->context);
    if (info->draws_scene && !is_exact)
        return et_geometry_bounds(pass, call, NULL);
    return et_pass_call_run(pass, is_exact ? info->exact[isa] : info->range[isa], call, NULL);
}
