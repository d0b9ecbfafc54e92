/* Decides which supplied buffers can be checked, and judges each. */
#include "base/fail.h"
#include "base/float_mode.h"
#include "base/text.h"
#include "check/diagnose/diagnose.h"
#include "check/verify/audit.h"
#include "check/verify/inspect.h"
#include "check/verify/judge.h"
#include "check/verify/pattern.h"
#include "check/verify/regions.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    SAMPLED_RUNS = 128
};

static const double WIDE_CODES = 8; /* of 255 */

typedef struct verification_state {
    et_verification result; /* first, since the caller holds its address */
    et_ranges ranges;
    et_inputs_room room;
    et_pass_set filtered; /* the passes that were judged with filters_centres */
    et_buffer_set diagnosed;
    et_judgement judgements[ET_BUFFER_CAPACITY];
    const et_image *mask; /* the caller's, while it waits; may be NULL */
    et_block states[ET_BUFFER_CAPACITY], masks[ET_BUFFER_CAPACITY];
} verification_state;

static et_buffer_set pass_reads(const et_inputs *inputs, et_buffer buffer)
{
    const et_pass pass = et_buffer_writer(inputs->settings, buffer);
    const et_pass_query query =
        et_pass_query_make(pass, inputs->settings, inputs->scene,
                           et_images_present(&inputs->supplied) & ~ET_BIT(buffer), ET_BIT(buffer));
    return et_pass_describe(pass)->reads(&query);
}

/* Follows a buffer upstream as far as supplied buffers or the scene. */
static void trace_sources(const et_inputs *inputs, et_buffer buffer, et_buffer_result *result)
{
    const bool is_from_scene = et_buffer_is_from_scene(inputs->settings, buffer);
    if (is_from_scene ? !inputs->scene : et_buffer_writer(inputs->settings, buffer) == ET_PASS_COUNT) {
        result->missing |= ET_BIT(buffer);
        return;
    }
    result->from_scene |= is_from_scene;
    const et_buffer_set reads = pass_reads(inputs, buffer);
    ET_EACH_BUFFER (input, reads) {
        if (inputs->supplied.of[input].data) {
            result->sources |= ET_BIT(input);
        } else if (!(result->carried & ET_BIT(input))) {
            result->carried |= ET_BIT(input);
            trace_sources(inputs, input, result);
        }
    }
}

/* Returns the buffers that can be checked. */
static et_buffer_set classify(const et_inputs *inputs, et_verification *verification)
{
    et_buffer_set checkable = 0;
    ET_EACH_BUFFER (buffer, et_images_present(&inputs->supplied)) {
        et_buffer_result *result = &verification->buffers[buffer];
        trace_sources(inputs, buffer, result);
        result->tighten = result->missing ? 0 : result->carried & pass_reads(inputs, buffer);
        checkable |= result->missing ? 0 : ET_BIT(buffer);
        if (result->missing)
            *result = (et_buffer_result){.verdict = ET_VERDICT_TRUSTED,
                                         .sources = result->sources,
                                         .missing = result->missing & ~ET_BIT(buffer)};
    }
    return checkable;
}

/* A buffer that is neither checked nor read would be passed over in silence, as if it had been checked. */
static et_status require_every_buffer_used(const et_inputs *inputs, const et_verification *verification,
                                           et_buffer_set checked, et_error *error)
{
    et_buffer_set unused = et_images_present(&inputs->supplied) & ~checked;
    ET_EACH_BUFFER (buffer, checked)
        unused &= ~verification->buffers[buffer].sources;
    char names[ET_BUFFER_NAMES_BYTES];
    for (int index = ET_BUFFER_CAPACITY - 1; index >= 0; index--) {
        const et_buffer_set missing = verification->buffers[index].missing;
        if (!(unused & ET_BIT(index)) || !missing)
            continue;
        et_buffer_set_names(inputs->settings, missing, names);
        return ET_FAIL(error, ET_ERROR_ARGUMENT, "%s: to check %s, also supply %s",
                       checked ? "a supplied buffer would go unchecked" : "nothing was checked",
                       et_buffer_name(inputs->settings, (et_buffer)index), names);
    }
    if (!checked)
        return ET_FAIL(error, ET_ERROR_ARGUMENT,
                       "nothing was checked: supply the output of a pass with its inputs, or with its scene");
    if (!unused)
        return ET_OK;
    et_buffer_set_names(inputs->settings, unused, names);
    if (unused & ~ET_BUILT_IN_BUFFERS)
        return ET_FAIL(
            error, ET_ERROR_ARGUMENT,
            "nothing that is checked reads %s: also supply the target of a draw that does, or leave %s out",
            names, unused & (unused - 1) ? "them" : "it");
    return ET_FAIL(
        error, ET_ERROR_ARGUMENT,
        "nothing that is checked reads %s, which only the scene could check: leave %s out, or give "
        "the scene",
        names, unused & (unused - 1) ? "them" : "it");
}

/* Elsewhere an image with no data is absent. Here that would turn a failed read-back into a pass. */
static et_status require_data(const et_inputs *inputs, et_error *error)
{
    ET_EACH_BUFFER (buffer, et_settings_buffers(inputs->settings) & ~et_images_present(&inputs->supplied)) {
        const et_image *image = &inputs->supplied.of[buffer];
        if (image->width || image->height)
            return ET_FAIL(error, ET_ERROR_ARGUMENT, "%s is %dx%d, but its data is NULL",
                           et_buffer_name(inputs->settings, buffer), image->width, image->height);
    }
    return ET_OK;
}

static et_status validate_mask(const et_image *mask, et_size frame, et_error *error)
{
    const et_status status = et_image_validate(mask, error);
    if (status != ET_OK) {
        et_error_prefix(error, "the mask");
        return status;
    }
    if (!et_same_size(et_image_size(mask), frame))
        return ET_FAIL(error, ET_ERROR_ARGUMENT, "the mask is %dx%d, but the frame is %dx%d", mask->width,
                       mask->height, frame.width, frame.height);
    return ET_OK;
}

/* In 255ths. */
static double mean_width_in_bytes(const et_buffer_result *result)
{
    const et_format_info *format = et_format_describe(result->actual.format);
    return format->kind == ET_KIND_FLOAT ? 0 : ldexp(result->mean_width, 8 - format->bits[0]);
}

/* A hint applies if the buffer or one that is carried to it is among `buffers`, and its test holds. */
typedef struct hint {
    et_buffer_set buffers;
    bool (*applies)(const et_inputs *inputs, const et_buffer_result *result);
    const char *text;
} hint;

static const char *first_hint(const hint *hints, const et_inputs *inputs, et_buffer buffer,
                              const et_buffer_result *result)
{
    const et_buffer_set computed = result->carried | ET_BIT(buffer);
    /* A hint about a built-in pass does not hold for a draw in its place. */
    while (hints->applies && !((hints->buffers == UINT64_MAX ||
                                (hints->buffers & computed & ~inputs->settings->graph.written)) &&
                               hints->applies(inputs, result)))
        hints++;
    return hints->text;
}

static bool rebuilds_positions(__attribute__((unused)) const et_inputs *inputs,
                               const et_buffer_result *result)
{
    return (result->sources & ET_BIT(ET_BUFFER_DEPTH)) &&
           !((result->sources | result->carried) & ET_BIT(ET_BUFFER_POSITION));
}

static bool lacks_scene(const et_inputs *inputs, __attribute__((unused)) const et_buffer_result *result)
{
    return !inputs->scene;
}

static bool generates_tables(const et_inputs *inputs, __attribute__((unused)) const et_buffer_result *result)
{
    return !inputs->settings->ssao.kernel.rows || !inputs->settings->ssao.noise.rows;
}

static bool carries_unrounded(const et_inputs *inputs, const et_buffer_result *result)
{
    ET_EACH_BUFFER (buffer, result->carried & ~ET_BUILT_IN_BUFFERS)
        if (inputs->settings->formats[buffer] == ET_FORMAT_NONE &&
            !et_buffer_target(inputs->settings, buffer)->over)
            return true;
    return false;
}

/* The usual reasons why a correct shader fails: Etalon was told something other than the GPU was. */
static const char *advice_on(const et_inputs *inputs, et_buffer buffer, const et_buffer_result *result)
{
    static const hint hints[] = {
        {ET_BIT(ET_BUFFER_AO) | ET_BIT(ET_BUFFER_LIT) | ET_BIT(ET_BUFFER_RIM), rebuilds_positions,
         "positions were rebuilt from depth: if the shader read a position buffer, supply that"},
        {ET_BIT(ET_BUFFER_RIM) | ET_BIT(ET_BUFFER_EDGES), lacks_scene,
         "without a scene every object is outlined, in one colour: if the shader's are not, give the job "
         "too"},
        {ET_BIT(ET_BUFFER_AO), generates_tables,
         "the kernel or the noise was generated: supply the shader's own, as ssao.kernel and ssao.noise"},
        {UINT64_MAX, carries_unrounded,
         "a buffer between the draws is neither supplied nor given a format, so it was taken to be "
         "unrounded: set format.NAME"},
        {0, NULL, "run explain on the worst pixel, beside a shader debugger"}};
    const et_draw_graph *graph = &inputs->settings->graph;
    if (!result->diagnosis.name[0] && (graph->read & ~graph->written & ET_BIT(buffer)))
        return "a buffer of this name is checked against Etalon's own pass: if yours is only an input of a "
               "draw, give it another name";
    if (!result->diagnosis.name[0])
        return first_hint(hints, inputs, buffer, result);
    return result->carried && mean_width_in_bytes(result) > WIDE_CODES / 4
               ? "the ranges are wide, so other mistakes may fit as well: supply more buffers"
               : NULL;
}

/* Pixel x reads the noise at (x + 1/2) * screen / width texels. For an even whole ratio that is a boundary.
 */
static bool reads_noise_on_boundaries(const et_inputs *inputs, const et_buffer_result *result)
{
    const et_size screen = inputs->settings->ssao.noise_screen,
                  size = et_buffer_size(inputs->settings, et_image_size(&result->actual), ET_BUFFER_AO);
    return screen.width && (screen.width % (2 * size.width) == 0 || screen.height % (2 * size.height) == 0);
}

static bool allows_vulkan_minimum(const et_inputs *inputs, const et_buffer_result *result)
{
    return inputs->settings->verify.allow == ET_ALLOW_VULKAN_MINIMUM && !result->carried;
}

static bool rebuilds_normals_from_filtered(const et_inputs *inputs,
                                           __attribute__((unused)) const et_buffer_result *result)
{
    return inputs->settings->normal.source == ET_NORMAL_FROM_DEPTH &&
           inputs->settings->ssao.filter == ET_FILTER_LINEAR;
}

static void suggest_remedy(const et_inputs *inputs, const et_findings *findings, et_buffer buffer,
                           et_buffer_result *result)
{
    static const char *const remedies[] = {
        [ET_DOUBT_UNIFORM] = ("capture a frame in which the effect shows; or, to test this very case, set "
                              "verify.allow_uniform=true"),
        [ET_DOUBT_MASK] = "make the mask smaller, or capture a frame in which it covers less",
        [ET_DOUBT_BUDGET] = "lower the budget, or leave out the pixels that must fail with a mask"};
    static const hint hints[] = {
        {ET_BIT(ET_BUFFER_AO), reads_noise_on_boundaries,
         "at this size ssao.noise_screen makes every pixel read the noise between two texels, and a GPU may "
         "take either: capture a frame of that size, or scale the noise by the frame's own"},
        {UINT64_MAX, allows_vulkan_minimum, "set verify.allow=typical, unless the GPU really is that coarse"},
        {ET_BIT(ET_BUFFER_AO), rebuilds_normals_from_filtered,
         "normals are rebuilt from differences of filtered texels, which a GPU may round to their format: "
         "read them with ssao.filter=nearest, store them in 32 bits, or supply normal"},
        {0, NULL, NULL}};
    char *remedy = result->doubt.remedy, carried[ET_BUFFER_NAMES_BYTES];
    const size_t size = sizeof result->doubt.remedy;
    const char *known = remedies[result->doubt.kind] ? remedies[result->doubt.kind]
                                                     : first_hint(hints, inputs, buffer, result);
    const et_finding *nan = findings->items, *end = nan + findings->count;
    while (nan < end && !(nan->kind == ET_FINDING_NAN && (result->sources & ET_BIT(nan->buffer))))
        nan++;
    et_buffer_set_names(inputs->settings, result->carried, carried);
    if (known)
        (void)snprintf(remedy, size, "%s", known);
    else if (nan < end)
        (void)snprintf(remedy, size, "%.400s: correct that, or leave those pixels out with a mask",
                       nan->text);
    else if (result->from_scene)
        (void)snprintf(remedy, size,
                       "%s%s%scapture a larger frame, or raise verify.subpixel_bits to the GPU's own",
                       *carried ? "also supply " : "", carried, *carried ? "; or " : "");
    else if (result->carried)
        (void)snprintf(remedy, size, "also supply %s", carried);
    else
        (void)snprintf(
            remedy, size,
            "on these inputs the result depends on the GPU: run explain on a pixel that the report "
            "shows as loose or undefined, to see which step does");
}

/* Where a user's shader is what leaves the result open, the line is the remedy. */
static et_status blame_lines(verification_state *state, et_buffer_set judged, et_error *error)
{
    const et_settings *settings = state->ranges.inputs.settings;
    ET_EACH_BUFFER (buffer, settings->graph.draw_count ? judged : 0) {
        et_buffer_result *result = &state->result.buffers[buffer];
        if (result->doubt.kind != ET_DOUBT_UNDEFINED && result->doubt.kind != ET_DOUBT_WIDE)
            continue;
        const et_draw_target *target = et_buffer_target(settings, buffer);
        char hazard[ET_MAX_SENTENCE_BYTES], carried[ET_BUFFER_NAMES_BYTES];
        ET_TRY(et_describe_worst_hazard(&state->ranges, buffer, result, hazard, error));
        et_buffer_set_names(settings, result->tighten, carried);
        if (hazard[0])
            (void)snprintf(result->doubt.remedy, sizeof result->doubt.remedy, "%.400s%s%.90s", hazard,
                           *carried ? "; or also supply " : "", carried);
        else if (result->undefined && !*carried && target && !target->over && !target->is_cleared)
            (void)snprintf(result->doubt.remedy, sizeof result->doubt.remedy,
                           "if the draw blends, discards or leaves pixels out, say what its target held "
                           "before, with \"over\" or \"clear\"; else run explain on such a pixel");
    }
    return ET_OK;
}

static size_t budget_for(const et_verify_settings *settings, size_t pixels)
{
    /* 0.29% of 10000 is 29, though its binary form is a hair less. */
    const double share = (double)settings->budget_percent / 100 * (1 + (double)FLT_EPSILON) * (double)pixels;
    return (size_t)fmax(share, settings->budget);
}

static et_status prepare_judgement(verification_state *state, const et_inputs *inputs, et_buffer buffer,
                                   et_judgement *judgement, et_error *error)
{
    const et_image *actual = &inputs->supplied.of[buffer];
    judgement->channels = et_bounded_channels(&state->ranges, buffer, actual);
    judgement->budget = budget_for(&inputs->settings->verify, (size_t)actual->width * (size_t)actual->height);
    const bool leaves_some = et_leaves_unjudged(inputs, buffer);
    if (state->mask || leaves_some)
        ET_TRY(
            et_mask_for(state->mask, et_image_size(actual), &state->masks[buffer], &judgement->mask, error));
    if (leaves_some)
        ET_TRY(et_mask_unjudged(&state->ranges, &judgement->mask, error));
    const et_image shape = {NULL, actual->width, actual->height, 0, ET_FORMAT_R8};
    return et_fresh_image(&state->states[buffer], shape, &judgement->states, error);
}

static et_buffer_set failures_of(const et_judgement judgements[ET_BUFFER_CAPACITY])
{
    et_buffer_set failures = 0;
    for (et_buffer buffer = 0; buffer < ET_BUFFER_CAPACITY; buffer++)
        failures |= et_judgement_fails(&judgements[buffer]) ? ET_BIT(buffer) : 0;
    return failures;
}

/* Whether a LINEAR sampler at texel centres may excuse some failures. A sample of them settles that it does
 * not, if it excuses none of those, and they are enough to fail. */
static et_status filter_may_excuse(const et_ranges *ranges, et_pass pass,
                                   const et_judgement judgements[ET_BUFFER_CAPACITY], bool *may,
                                   et_error *error)
{
    const et_buffer buffer = et_first_buffer(failures_of(judgements));
    const et_image *states = &judgements[buffer].states;
    et_rect runs[SAMPLED_RUNS];
    const et_regions sample = {runs, et_failing_runs(states, SAMPLED_RUNS, runs), et_image_size(states)};
    et_judgement narrow[ET_BUFFER_CAPACITY] = {0}, wide[ET_BUFFER_CAPACITY] = {0};
    narrow[buffer] = judgements[buffer];
    narrow[buffer].states = (et_image){0};
    wide[buffer] = narrow[buffer];
    ET_TRY(et_judge_pass(ranges, pass, &sample, narrow, error));

    et_ranges widened = et_ranges_fork(ranges);
    widened.filters_centres = true;
    et_status status = et_ranges_compute_passes(&widened, et_ranges_widened(ranges, pass), &sample, error);
    if (status == ET_OK)
        status = et_judge_pass(&widened, pass, &sample, wide, error);
    et_ranges_release(&widened);
    *may = wide[buffer].tally.outside < narrow[buffer].tally.outside || !et_judgement_fails(&wide[buffer]) ||
           failures_of(judgements) != ET_BIT(buffer);
    return status;
}

/* Two excuses are tried only after a failure, since they cost time and evidence: that the pass's sampler is
 * LINEAR, and that what the mask covers was drawn over its inputs after it had read them. */
static et_status judge(verification_state *state, et_pass pass, et_judgement judgements[ET_BUFFER_CAPACITY],
                       et_error *error)
{
    et_ranges *ranges = &state->ranges;
    ET_TRY(et_judge_pass(ranges, pass, NULL, judgements, error));
    bool widens = false;
    if (failures_of(judgements) && et_ranges_may_widen(ranges, pass))
        ET_TRY(filter_may_excuse(ranges, pass, judgements, &widens, error));
    if (widens) {
        state->filtered |= ET_BIT(pass);
        ET_TRY(et_ranges_widen(ranges, pass, error));
        ET_TRY(et_judge_pass(ranges, pass, NULL, judgements, error));
    }
    const et_buffer_set failures = failures_of(judgements);
    if (!failures || !state->mask || !state->result.buffers[et_first_buffer(failures)].sources)
        return ET_OK;
    ET_EACH_BUFFER (buffer, failures)
        ET_TRY(et_mask_readers(ranges, state->mask, buffer, &state->result.buffers[buffer],
                               &judgements[buffer].mask, error));
    return et_judge_pass(ranges, pass, NULL, judgements, error);
}

static et_status record(verification_state *state, et_buffer buffer, const et_judgement *judgement,
                        et_error *error)
{
    const et_ranges *ranges = &state->ranges;
    const et_tally *tally = &judgement->tally;
    et_buffer_result *result = &state->result.buffers[buffer];
    state->judgements[buffer] = *judgement;
    result->actual = ranges->inputs.supplied.of[buffer];
    result->lower = ranges->bounds.lower.of[buffer];
    result->upper = ranges->bounds.upper.of[buffer];
    result->states = judgement->states;
    result->mask = judgement->mask;
    result->channels = judgement->channels;
    result->budget = judgement->budget;
    result->pixels = tally->pixels;
    result->decided = tally->pixels - tally->undecided - tally->undefined - tally->masked;
    result->undecided = tally->undecided;
    result->undefined = tally->undefined;
    result->masked = tally->masked;
    result->loose = tally->loose;
    result->outside = tally->outside;
    result->mean_width = tally->width / fmax((double)(tally->pixels - tally->masked), 1) / result->channels;
    if (tally->outside) {
        result->worst = tally->worst;
        result->worst.y = et_row_from_top(ranges->inputs.settings, result->actual.height, tally->worst.y);
    }
    result->verdict = ET_VERDICT_FAIL;
    if (et_judgement_fails(judgement))
        return ET_OK;
    ET_TRY(et_find_doubt(ranges, buffer, judgement, &result->doubt, error));
    result->verdict = result->doubt.kind ? ET_VERDICT_INCONCLUSIVE : ET_VERDICT_PASS;
    return ET_OK;
}

/* The settings may excuse a doubt. A uniform buffer is also enough where another output shows that the scene
 * was drawn: one object that fills the view has one id. */
static void settle_doubts(const et_inputs *inputs, et_buffer_set judged, et_verification *verification)
{
    bool excuses_uniform = inputs->settings->verify.allow_uniform;
    ET_EACH_BUFFER (buffer, judged)
        excuses_uniform |= et_buffer_is_from_scene(inputs->settings, buffer) &&
                           verification->buffers[buffer].doubt.kind == ET_DOUBT_NONE;
    ET_EACH_BUFFER (buffer, judged) {
        et_buffer_result *result = &verification->buffers[buffer];
        if ((result->doubt.kind == ET_DOUBT_UNIFORM && excuses_uniform) ||
            (result->doubt.kind && inputs->settings->verify.allow_inconclusive)) {
            et_findings_add(&verification->findings, ET_FINDING_WEAK, buffer, "%s", result->doubt.reason);
            result->verdict = ET_VERDICT_PASS;
            result->doubt = (et_doubt){ET_DOUBT_NONE, "", ""};
        } else if (result->doubt.kind) {
            suggest_remedy(inputs, &verification->findings, buffer, result);
        } else if (result->verdict == ET_VERDICT_PASS && mean_width_in_bytes(result) > WIDE_CODES) {
            et_findings_add(&verification->findings, ET_FINDING_WEAK, buffer,
                            "the ranges of %s are %.0f/255 wide on average, so a slight bug could pass",
                            et_buffer_name(inputs->settings, buffer), mean_width_in_bytes(result));
        }
    }
}

/* A test may print nothing but the diagnosis's text, so with no mistake to name that says what is known. */
static void describe_unexplained(et_buffer_result *result)
{
    char *text = result->diagnosis.text;
    if (result->diagnosis.kind != ET_DIAGNOSIS_NONE)
        return;
    const size_t length = strlen(text);
    const et_failure_pattern where = result->where;
    (void)snprintf(text + length, sizeof result->diagnosis.text - length, "%s%.480s",
                   length ? "; " : "no search was made; ", where.text);
}

static et_status diagnose(verification_state *state, et_error *error)
{
    et_ranges *ranges = &state->ranges;
    et_buffer_result *results = state->result.buffers;
    ET_EACH_PASS (pass, &ranges->plan.order) {
        const et_buffer_set judged = ranges->plan.computed & et_images_present(&ranges->inputs.supplied) &
                                     et_pass_outputs(ranges->inputs.settings, pass) & ~state->diagnosed;
        ranges->filters_centres = state->filtered & ET_BIT(pass);
        ET_TRY(et_diagnose(ranges, judged, state->judgements, results, error));
        state->diagnosed |= judged;
        ET_EACH_BUFFER (buffer, judged) {
            if (results[buffer].verdict != ET_VERDICT_FAIL)
                continue;
            describe_unexplained(&results[buffer]);
            if (!et_pass_describe(pass)->draws_scene)
                results[buffer].advice = advice_on(&ranges->inputs, buffer, &results[buffer]);
        }
    }
    return ET_OK;
}

static et_status verify_pass(verification_state *state, const et_inputs *inputs, et_pass pass,
                             et_buffer_set judged, et_error *error)
{
    et_ranges *ranges = &state->ranges;
    const et_buffer_set bounded = ranges->plan.computed & et_pass_outputs(inputs->settings, pass) &
                                  ~(et_is_judged_from_scene(inputs->settings, pass) ? judged : 0);
    const double start = et_now_milliseconds();
    ranges->filters_centres = false;
    if (bounded)
        ET_TRY(et_ranges_compute(ranges, pass, bounded, NULL, error));
    if (!judged)
        return ET_OK;
    et_judgement judgements[ET_BUFFER_CAPACITY] = {0};
    ET_EACH_BUFFER (buffer, judged)
        ET_TRY(prepare_judgement(state, inputs, buffer, &judgements[buffer], error));
    ET_TRY(judge(state, pass, judgements, error));
    const et_buffer_set unbounded =
        failures_of(judgements) & ~bounded; /* the report of a failure has bounds */
    if (unbounded)
        ET_TRY(et_ranges_compute(ranges, pass, unbounded, NULL, error));
    ET_EACH_BUFFER (buffer, judged)
        ET_TRY(record(state, buffer, &judgements[buffer], error));
    settle_doubts(inputs, judged, &state->result);
    ET_TRY(blame_lines(state, judged, error));
    const double milliseconds = et_now_milliseconds() - start;
    ET_EACH_BUFFER (buffer, judged) {
        et_buffer_result *result = &state->result.buffers[buffer];
        result->milliseconds = milliseconds;
        if (result->verdict != ET_VERDICT_FAIL)
            continue;
        ET_TRY(et_locate_failures(ranges->context, inputs, result, &result->where, error));
        describe_unexplained(result);
    }
    return ET_OK;
}

static void conclude(const et_settings *settings, const et_pass_order *order, et_buffer_set checked,
                     et_verification *verification)
{
    verification->verdict = ET_VERDICT_PASS;
    verification->first_failure = ET_PASS_COUNT;
    ET_EACH_PASS (pass, order)
        ET_EACH_BUFFER (buffer, checked & et_pass_outputs(settings, pass)) {
            const et_verdict verdict = verification->buffers[buffer].verdict;
            if (verdict == ET_VERDICT_PASS || verification->verdict == ET_VERDICT_FAIL)
                continue;
            verification->verdict = verdict;
            if (verdict == ET_VERDICT_FAIL)
                verification->first_failure = pass;
        }
    verification->ok = verification->verdict == ET_VERDICT_PASS;
}

static et_status verify(verification_state *state, et_context *context, const et_inputs *inputs,
                        et_error *error)
{
    et_plan validated;
    ET_TRY(et_plan_make(inputs, 0, 0, &validated, error));
    ET_TRY(require_data(inputs, error));
    if (state->mask)
        ET_TRY(validate_mask(state->mask, validated.size, error));
    const et_buffer_set checked = classify(inputs, &state->result);
    ET_TRY(require_every_buffer_used(inputs, &state->result, checked, error));
    ET_TRY(et_ranges_plan(&state->ranges, context, inputs, checked, error));
    ET_TRY(et_inspect_planned(&state->ranges, &state->result.findings, error));
    ET_EACH_PASS (pass, &validated.order)
        ET_TRY(verify_pass(state, inputs, pass, checked & et_pass_outputs(inputs->settings, pass), error));
    conclude(inputs->settings, &validated.order, checked, &state->result);
    return inputs->settings->verify.diagnose ? diagnose(state, error) : ET_OK;
}

et_status et_verify(et_context *context, const et_inputs *inputs, et_verification **verification,
                    et_error *error)
{
    return et_verify_masked(context, inputs, NULL, verification, error);
}

et_status et_verify_masked(et_context *context, const et_inputs *inputs, const et_image *mask,
                           et_verification **verification, et_error *error)
{
    ET_FLOAT_MODE_SCOPE(ET_KEEP_DENORMALS);
    ET_C_LOCALE_SCOPE();
    ET_REQUIRE(error, verification);
    *verification = NULL;
    ET_REQUIRE(error, context, inputs);
    verification_state *state = calloc(1, sizeof *state);
    if (!state)
        return ET_OUT_OF_MEMORY(error);
    state->mask = mask;
    const et_status status = verify(state, context, et_inputs_filled(inputs, &state->room), error);
    if (status == ET_OK)
        *verification = &state->result;
    else
        et_verification_destroy(&state->result);
    return status;
}

et_status et_verification_diagnose(et_verification *verification, et_error *error)
{
    ET_FLOAT_MODE_SCOPE(ET_KEEP_DENORMALS);
    ET_C_LOCALE_SCOPE();
    ET_REQUIRE(error, verification);
    return diagnose((verification_state *)verification, error);
}

void et_verification_destroy(et_verification *verification)
{
    verification_state *state = (verification_state *)verification;
    if (!state)
        return;
    et_ranges_release(&state->ranges);
    for (et_buffer buffer = 0; buffer < ET_BUFFER_CAPACITY; buffer++) {
        et_block_release(&state->states[buffer]);
        et_block_release(&state->masks[buffer]);
    }
    free(state);
}

const char *et_verdict_name(et_verdict verdict)
{
    static const char *const names[] = {"absent", "trusted", "pass", "fail", "inconclusive"};
    return (unsigned)verdict < ET_COUNT_OF(names) ? names[verdict] : NULL;
}

const char *et_doubt_name(et_doubt_kind kind)
{
    static const char *const names[] = {"none", "undefined", "wide", "uniform", "mask", "budget"};
    return (unsigned)kind < ET_COUNT_OF(names) ? names[kind] : NULL;
}
