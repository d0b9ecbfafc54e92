/* Decides whether a buffer with no failure has proved anything, by trying wrong answers on its ranges.
 *
 * The first wrong answer is the buffer's background value at every pixel. A pixel is evidence if its range
 * clearly rules that out, and vague if its range is too wide to tell. Together they are the pixels that
 * matter, however much background lies around them. If the evidence outweighs the vague pixels and the
 * budget, then noise, a constant, a flipped image and any other answer that is visibly wrong over much of the
 * objects must fail.
 *
 * Three wrong answers can slip through that count, and are tried by themselves: one that is wrong only on a
 * patch where nothing is bounded, one that is shifted by a pixel, and one that lacks an effect which is a
 * small part of the picture. */
#include "check/verify/doubt.h"

#include "base/fail.h"

#include <assert.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    AMPLE_EVIDENCE = 256, /* pixels; from this many on, each outweighs several vague ones: */
    VAGUE_PER_AMPLE = 8,
    LEAST_UNMASKED = 64 /* pixels of evidence that a mask must leave */
};

enum {
    PATCH_SIDE = 8,               /* wider than a seam of loose pixels along a silhouette */
    MOST_SOUND_IN_PATCH = 16,     /* of its 64 pixels */
    FRAME_PER_SCENE_PATCHES = 32, /* patches that come from the scene may cover one part in this many */
    LATTICE_SIDE = 8              /* of the pixels from which the background value is chosen */
};

et_status et_raise_doubt(const assessment *of, et_doubt_kind kind, const char *format, ...)
{
    of->doubt->kind = kind;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(of->doubt->reason, sizeof of->doubt->reason, format, arguments);
    va_end(arguments);
    return ET_OK;
}

static uint8_t state_at(const assessment *of, int x, int y)
{
    return ((const uint8_t *)et_image_row(&of->truth.states, y))[x];
}

static char *pixel_at(const et_image *image, int x, int y)
{
    return (char *)et_image_row(image, y) + (ptrdiff_t)x * et_format_describe(image->format)->bytes;
}

/* Whether half of all values or more are legal. Floats are taken to run from 0 to 1, or to their own size.
 * A distance that may be infinite still rules out every short one. */
static bool is_unbounded(const assessment *of, int x, int y)
{
    const uint8_t state = state_at(of, x, y);
    if (!(state & ET_PIXEL_LOOSE) || (state & ET_PIXEL_KIND) == ET_PIXEL_UNDEFINED)
        return state & ET_PIXEL_LOOSE;
    double lower[4], upper[4];
    et_image_load(&of->truth.lower, x, y, 1, lower);
    et_image_load(&of->truth.upper, x, y, 1, upper);
    for (int c = 0; c < of->truth.channels; c++)
        if (isfinite(upper[c]) && upper[c] - lower[c] >= 0.5 * fmax(1, fmax(-lower[c], upper[c])))
            return true;
    return false;
}

static bool is_unbounded_patch(const assessment *of, int x0, int y0)
{
    const uint64_t loose_bits = ET_PIXEL_LOOSE * UINT64_C(0x0101010101010101);
    int sound = 0;
    for (int y = y0; y < y0 + PATCH_SIDE && sound <= MOST_SOUND_IN_PATCH; y++) {
        uint64_t states;
        _Static_assert(sizeof states == PATCH_SIDE, "a row of a patch is one word");
        memcpy(&states, pixel_at(&of->truth.states, x0, y), sizeof states);
        sound += states & loose_bits ? __builtin_popcountll(~states & loose_bits) : PATCH_SIDE;
    }
    if (sound > MOST_SOUND_IN_PATCH)
        return false;
    sound = 0;
    for (int i = 0; i < PATCH_SIDE * PATCH_SIDE && sound <= MOST_SOUND_IN_PATCH; i++)
        sound += !is_unbounded(of, x0 + i % PATCH_SIDE, y0 + i / PATCH_SIDE);
    return sound <= MOST_SOUND_IN_PATCH;
}

/* The passes that lead from `first` to the buffer through what is carried; none if no such path exists. */
static et_pass_set passes_from(const assessment *of, et_pass first)
{
    const et_plan *plan = &of->ranges->plan;
    const et_buffer_set supplied = et_images_present(&of->ranges->inputs.supplied);
    const et_pass last = et_buffer_writer(of->ranges->inputs.settings, of->buffer);
    et_pass_set passes = 0;
    et_buffer_set changed = 0;
    ET_EACH_PASS (pass, &plan->order)
        if (pass == first || (plan->reads[pass] & changed)) {
            passes |= ET_BIT(pass);
            changed |= et_pass_outputs(of->ranges->inputs.settings, pass) & ~supplied;
            if (pass == last)
                return passes;
        }
    return 0;
}

static bool comes_from_scene(const assessment *of)
{
    for (et_pass pass = 0; pass < ET_PASS_COUNT; pass++)
        if (et_pass_describe(pass)->draws_scene && passes_from(of, pass))
            return true;
    return false;
}

/* An object on which anything is legal must not hide behind the rest of the frame. Any scene has a few such
 * patches, where its triangles are smaller than pixels or seen edge on. */
static et_status try_wrong_patch(const assessment *of)
{
    const et_tally *tally = &of->judgement->tally;
    const et_image *states = &of->truth.states;
    const int step = PATCH_SIDE / 2;
    const size_t tolerated = comes_from_scene(of) ? tally->pixels / FRAME_PER_SCENE_PATCHES : 0;
    if (tally->loose < PATCH_SIDE * PATCH_SIDE - MOST_SOUND_IN_PATCH || tally->loose <= tolerated)
        return ET_OK;
    size_t area = 0;
    for (int y = 0; y + PATCH_SIDE <= states->height; y += step)
        for (int x = 0; x + PATCH_SIDE <= states->width; x += step) {
            area += is_unbounded_patch(of, x, y) ? (size_t)(step * step) : 0;
            if (area > tolerated)
                return et_raise_doubt(
                    of, ET_DOUBT_UNDEFINED,
                    "almost any value of %s is legal over a whole area, at %d,%d, so noise there would pass",
                    of->name, x + step,
                    et_row_from_top(of->ranges->inputs.settings, states->height, y + step));
        }
    return ET_OK;
}

/* Whether the evidence against a wrong answer outweighs the pixels that are known only vaguely, and those
 * that may fail. A mistake in a formula shows all over, so ample evidence speaks for some vague pixels too.
 */
bool et_is_convincing(const et_tally *against, size_t budget)
{
    const size_t evidence = against->outside;
    return evidence >= EVIDENCE_PER_DOUBT * (against->loose + budget) ||
           (evidence >= EVIDENCE_PER_DOUBT * budget + AMPLE_EVIDENCE &&
            evidence * VAGUE_PER_AMPLE >= against->loose);
}

bool et_next_rows(row_sample *sample, et_size size)
{
    const int phases = size.height > 4 * ROW_PHASES ? ROW_PHASES : 1;
    if (sample->phase == phases)
        return false;
    sample->regions = (et_regions){sample->rows, 0, size};
    /* Steps of 12 reach every phase, and keep the first ones apart. */
    const int thickness = phases == 1 ? size.height : 1;
    for (int y = sample->phase++ * 12 % phases; y < size.height; y += phases * thickness)
        sample->rows[sample->regions.count++] = (et_rect){0, y, size.width, y + thickness};
    return true;
}

et_status et_doubt_image(const assessment *of, const et_image *wrong, size_t enough, et_tally *evidence)
{
    et_judging judging = of->truth;
    judging.actual = *wrong;
    *evidence = (et_tally){0};
    row_sample sample;
    for (sample.phase = 0; evidence->outside <= enough && et_next_rows(&sample, et_image_size(wrong));) {
        et_tally part;
        ET_TRY(
            et_judge_wrong_answer(of->ranges->context, &judging, wrong, &sample.regions, &part, of->error));
        et_tally_add(evidence, &part);
    }
    return ET_OK;
}

static bool is_pinned(const assessment *of, int x, int y)
{
    return !(state_at(of, x, y) & ET_PIXEL_LOOSE) && state_at(of, x, y) != ET_PIXEL_MASKED;
}

/* The commonest bound on a lattice, of pixels that are neither loose nor masked. Failing that it is a bound
 * of any such pixel. */
static const char *background_pixel(const assessment *of)
{
    const et_image *lower = &of->truth.lower, *upper = &of->truth.upper;
    const char *bounds[2 * LATTICE_SIDE * LATTICE_SIDE], *commonest = upper->data;
    int count = 0, most = 0;
    for (int i = 0; i < LATTICE_SIDE * LATTICE_SIDE; i++) {
        const int x = (2 * (i % LATTICE_SIDE) + 1) * lower->width / (2 * LATTICE_SIDE),
                  y = (2 * (i / LATTICE_SIDE) + 1) * lower->height / (2 * LATTICE_SIDE);
        if (is_pinned(of, x, y)) {
            bounds[count++] = pixel_at(upper, x, y);
            bounds[count++] = pixel_at(lower, x, y);
        }
    }
    for (int y = 0; y < lower->height && count == 0; y++)
        for (int x = 0; x < lower->width && count == 0; x++)
            if (is_pinned(of, x, y))
                bounds[count++] = pixel_at(upper, x, y);
    const size_t bytes = (size_t)et_format_describe(lower->format)->bytes;
    for (int i = 0; i < count - most; i++) {
        int equal = 0;
        for (int k = i; k < count; k++)
            equal += memcmp(bounds[i], bounds[k], bytes) == 0;
        commonest = equal > most ? bounds[i] : commonest;
        most = et_max(most, equal);
    }
    return commonest;
}

/* Nothing speaks for an undefined pixel. Where every input is supplied there should be hardly any. */
static size_t evidence_for_undefined(const assessment *of)
{
    return of->judgement->tally.undefined * EVIDENCE_PER_DOUBT * (comes_from_scene(of) ? 1 : 2);
}

/* More evidence than this leaves no doubt, since no more pixels are vague than are loose. What a mask covers
 * is known only from a full count. */
static size_t enough_evidence(const assessment *of)
{
    const et_tally *tally = &of->judgement->tally;
    if (tally->masked)
        return SIZE_MAX;
    const size_t ample = AMPLE_EVIDENCE + tally->loose / VAGUE_PER_AMPLE,
                 plain = EVIDENCE_PER_DOUBT * tally->loose;
    return (ample < plain ? ample : plain) + EVIDENCE_PER_DOUBT * of->judgement->budget +
           evidence_for_undefined(of);
}

static et_status count_evidence(const assessment *of, et_tally *evidence)
{
    const size_t bytes = (size_t)et_format_describe(of->truth.lower.format)->bytes;
    et_image constant = of->truth.lower;
    constant.stride = 0;
    constant.data = malloc(bytes * (size_t)constant.width);
    if (!constant.data)
        return ET_OUT_OF_MEMORY(of->error);
    const char *background = background_pixel(of);
    for (int x = 0; x < constant.width; x++)
        memcpy(pixel_at(&constant, x, 0), background, bytes);
    const et_status status = et_doubt_image(of, &constant, enough_evidence(of), evidence);
    free(constant.data);
    return status;
}

static et_status try_constant(const assessment *of)
{
    const et_tally *tally = &of->judgement->tally;
    const size_t budget = of->judgement->budget;
    et_tally against;
    ET_TRY(count_evidence(of, &against));
    /* Without bounds, what the mask covers is unknown. */
    const size_t evidence = against.outside, covered = of->has_bounds ? against.masked : 0;
    if (evidence_for_undefined(of) > evidence)
        return et_raise_doubt(of, ET_DOUBT_UNDEFINED,
                              "any value of %s is legal at %zu of the %zu pixels that matter", of->name,
                              tally->undefined, against.loose + evidence);
    if (!et_is_convincing(&against, 0))
        return et_raise_doubt(
            of, ET_DOUBT_WIDE,
            "a visibly wrong value of %s would be legal at %zu of the %zu pixels that matter", of->name,
            against.loose, against.loose + evidence);
    if (covered > evidence || (tally->masked && evidence < LEAST_UNMASKED && (covered || !of->has_bounds)))
        return et_raise_doubt(of, ET_DOUBT_MASK,
                              "the mask leaves out %zu pixels, and only %zu remain where %s differs from its "
                              "background",
                              tally->masked, evidence, of->name);
    if (evidence == 0)
        return et_raise_doubt(
            of, ET_DOUBT_UNIFORM,
            "on these inputs %s is rightly the same at every pixel, so a shader that writes a "
            "constant would pass",
            of->name);
    if (!et_is_convincing(&against, budget))
        return et_raise_doubt(
            of, ET_DOUBT_BUDGET,
            "the budget of %zu pixels could hide a loss of much of the %zu where %s differs "
            "from its background",
            budget, evidence, of->name);
    return ET_OK;
}

/* A shift changes only the contours of a solid shape, which a budget may cover though its area does not. */
static et_status try_shift(const assessment *of)
{
    const size_t budget = of->judgement->budget;
    const et_image *actual = &of->truth.actual;
    if (budget == 0 || actual->width == 1 || actual->height == 1)
        return ET_OK;
    const et_image shifted = {pixel_at(actual, 1, 1), actual->width - 1, actual->height - 1, actual->stride,
                              actual->format};
    et_tally against;
    ET_TRY(et_doubt_image(of, &shifted, budget, &against));
    if (against.outside > budget)
        return ET_OK;
    return et_raise_doubt(of, ET_DOUBT_BUDGET,
                          "the budget of %zu pixels would let %s pass if it were shifted by a pixel, which "
                          "changes %zu",
                          budget, of->name, against.outside);
}

/* Counts the evidence against the buffer as it would be under other settings of some passes. */
static et_status try_settings(const assessment *of, const et_settings *settings, et_pass_set passes,
                              et_tally *evidence)
{
    const et_ranges *ranges = of->ranges;
    et_ranges other = et_ranges_fork(ranges);
    other.inputs.settings = settings;
    *evidence = (et_tally){0};
    et_status status = ET_OK;
    row_sample sample;
    for (sample.phase = 0; status == ET_OK && et_next_rows(&sample, et_image_size(&of->truth.states));) {
        status = et_ranges_compute_passes(&other, passes, &sample.regions, of->error);
        et_judging judging = of->truth;
        judging.actual = other.bounds.lower.of[of->buffer];
        et_tally part = {0};
        if (status == ET_OK)
            status = et_judge_wrong_answer(ranges->context, &judging, &other.bounds.upper.of[of->buffer],
                                           &sample.regions, &part, of->error);
        et_tally_add(evidence, &part);
        /* A sample stands for the frame only if it convinces with room to spare. */
        if (evidence->outside >= AMPLE_EVIDENCE + EVIDENCE_PER_DOUBT * of->judgement->budget &&
            evidence->outside * (VAGUE_PER_AMPLE / 2) >= evidence->loose)
            break;
    }
    et_ranges_release(&other);
    return status;
}

/* Tries the buffer without one effect. An effect that surely changes no pixel leaves nothing to get wrong. */
static et_status try_without(const assessment *of, const char *effect, const et_settings *without,
                             et_pass_set passes, bool *shows)
{
    const size_t budget = of->judgement->budget;
    et_tally against;
    ET_TRY(try_settings(of, without, passes, &against));
    const size_t evidence = against.outside;
    *shows = evidence > 0;
    if (!et_is_convincing(&against, 0))
        return et_raise_doubt(
            of, ET_DOUBT_WIDE,
            "the ranges of %s are too wide to judge %s, at %zu of the %zu pixels where it may "
            "show",
            of->name, effect, against.loose, against.loose + evidence);
    if (against.masked > evidence)
        return et_raise_doubt(of, ET_DOUBT_MASK,
                              "the mask leaves out %zu of the %zu pixels where %s shows in %s",
                              against.masked, against.masked + evidence, effect, of->name);
    if (evidence && !et_is_convincing(&against, budget))
        return et_raise_doubt(of, ET_DOUBT_BUDGET,
                              "the budget of %zu pixels could hide the loss of %s, which shows in %s at %zu",
                              budget, effect, of->name, evidence);
    return ET_OK;
}

/* From supplied inputs the ranges are tight, so with no budget and no mask every effect is judged in full. */
static bool may_hide_an_effect(const assessment *of, et_pass reader)
{
    const et_buffer_set supplied = et_images_present(&of->ranges->inputs.supplied);
    return of->judgement->budget || of->judgement->tally.masked ||
           (of->ranges->plan.reads[reader] & ~supplied);
}

static et_status try_without_occlusion(const assessment *of)
{
    et_settings without = et_settings_borrow(of->ranges->inputs.settings);
    const et_pass_set passes = passes_from(of, ET_PASS_LIGHTING);
    if (!passes || without.lighting.ao == ET_AO_NONE || !may_hide_an_effect(of, ET_PASS_LIGHTING))
        return ET_OK;
    without.lighting.ao = ET_AO_NONE;
    bool shows;
    return try_without(of, "the occlusion", &without, passes, &shows);
}

static et_status try_without_outlines(const assessment *of)
{
    const et_settings *settings = of->ranges->inputs.settings;
    const et_pass_set passes = passes_from(of, ET_PASS_COMPOSITE);
    if (!passes || settings->outline.count == 0)
        return ET_OK;
    bool any_shows = false;
    for (int left_out = 0; left_out < settings->outline.count && !of->doubt->kind; left_out++) {
        if (any_shows && !may_hide_an_effect(of, ET_PASS_COMPOSITE))
            break;
        et_settings without = et_settings_borrow(settings);
        without.outline.count = 0;
        for (int i = 0; i < settings->outline.count; i++)
            if (settings->outline.items[i] != settings->outline.items[left_out])
                without.outline.items[without.outline.count++] = settings->outline.items[i];
        char effect[ET_MAX_TEXT_BYTES];
        (void)snprintf(effect, sizeof effect, "the %s outline",
                       et_setting_named("outline").info->choices[settings->outline.items[left_out]]);
        bool shows;
        ET_TRY(try_without(of, effect, &without, passes, &shows));
        any_shows |= shows;
    }
    if (any_shows || of->doubt->kind || !of->ranges->inputs.supplied.of[ET_BUFFER_LIT].data)
        return ET_OK;
    return et_raise_doubt(of, ET_DOUBT_UNIFORM,
                          "on these inputs no outline shows in %s, so a shader that copies lit would pass",
                          of->name);
}

et_status et_find_doubt(const et_ranges *ranges, et_buffer buffer, const et_judgement *judgement,
                        et_doubt *doubt, et_error *error)
{
    static et_status (*const trials[])(const assessment *) = {
        try_wrong_patch,           try_constant,     try_shift, try_without_occlusion, try_without_outlines,
        et_doubt_unchanged_target, et_doubt_uniforms};
    assert(judgement->states.data && !et_judgement_fails(judgement));
    const et_settings *settings = ranges->inputs.settings;
    const et_image actual = ranges->inputs.supplied.of[buffer];
    const bool has_bounds = !et_is_judged_from_scene(settings, et_buffer_writer(settings, buffer));
    const et_judging truth = {actual, has_bounds ? ranges->bounds.lower.of[buffer] : actual,
                              has_bounds ? ranges->bounds.upper.of[buffer] : actual, judgement->states,
                              judgement->channels};
    const assessment of = {ranges, buffer, et_buffer_name(settings, buffer), judgement, truth, has_bounds,
                           doubt,  error};
    *doubt = (et_doubt){ET_DOUBT_NONE, "", ""};
    for (size_t i = 0; i < ET_COUNT_OF(trials) && !doubt->kind; i++)
        ET_TRY(trials[i](&of));
    return ET_OK;
}
