/* The wrong answers that a user's draw is tried with: its target as it was before, and a uniform that is a
 * little off. */
#include "check/verify/doubt.h"

#include "base/fail.h"
#include "check/verify/uniforms.h"
#include "image/texel.h"

#include <math.h>
#include <stdlib.h>

enum {
    OFF_PERCENT = 5,
    MOST_UNIFORMS_TRIED = 24,
    VISIBLE_255THS = 3,  /* a change shows if some pixel changes by so much, */
    VISIBLE_PIXELS = 16, /* and all together by as much as this many would */
    PHASES_TO_SHOW = 3   /* samples of rows, after which a change that has not shown is given up */
};

/* A draw that blends into its target may change little of it. */
et_status et_doubt_unchanged_target(const assessment *of)
{
    const et_settings *settings = of->ranges->inputs.settings;
    const et_shader_draw *draw = et_pass_draw(settings, et_buffer_writer(settings, of->buffer));
    for (int i = 0; draw && i < ET_MAX_TARGETS; i++) {
        const et_draw_target *target = &draw->targets[i];
        if (!target->buffer || !target->over || strcmp(target->buffer, of->name) != 0)
            continue;
        const et_image *before = &of->ranges->inputs.supplied.of[et_buffer_named(settings, target->over)];
        if (before->format != of->truth.actual.format ||
            !et_same_size(et_image_size(before), et_image_size(&of->truth.actual)))
            continue;
        const et_judgement *judgement = of->judgement;
        et_tally against;
        ET_TRY(et_doubt_image(of, before, EVIDENCE_PER_DOUBT * (judgement->tally.loose + judgement->budget),
                              &against));
        if (!et_is_convincing(&against, 0))
            return et_raise_doubt(of, ET_DOUBT_WIDE,
                                  "the ranges of %s are too wide to judge what the draw adds to %s, at %zu "
                                  "of the %zu pixels where that may show",
                                  of->name, target->over, against.loose, against.loose + against.outside);
        if (!against.outside)
            return et_raise_doubt(
                of, ET_DOUBT_UNIFORM,
                "on these inputs %s may rightly be as %s was, so a draw that does nothing would pass",
                of->name, target->over);
        if (!et_is_convincing(&against, judgement->budget))
            return et_raise_doubt(
                of, ET_DOUBT_BUDGET,
                "the budget of %zu pixels could hide the loss of the draw, which changes %zu",
                judgement->budget, against.outside);
    }
    return ET_OK;
}

/* The exact values of a draw under some settings, on the first few samples of rows. */
typedef struct exact_draw {
    et_ranges values;
    int phases;
} exact_draw;

static exact_draw exact_draw_under(const assessment *of, const et_settings *settings)
{
    exact_draw draw = {et_ranges_fork(of->ranges), 0};
    draw.values.inputs.settings = settings;
    return draw;
}

/* Adds the sample's rows, unless it has them. A dispatch runs whole workgroups, or even all of them, so if
 * the first sample is not enough it is asked for all rows at once. */
static et_status draw_exactly(const assessment *of, const row_sample *sample, exact_draw *draw)
{
    const et_settings *settings = draw->values.inputs.settings;
    const et_pass pass = et_buffer_writer(settings, of->buffer);
    if (sample->phase <= draw->phases)
        return ET_OK;
    const bool takes_all = sample->phase > 1 && et_pass_draw(settings, pass)->compute.words;
    ET_TRY(et_ranges_compute(&draw->values, pass, ET_BIT(of->buffer), takes_all ? NULL : &sample->regions,
                             of->error));
    draw->phases = takes_all ? ROW_PHASES : sample->phase;
    return ET_OK;
}

/* Adds how far the `wrong` values are from the `right` ones, and how many of them would fail. */
static et_status weigh_wrong_values(const assessment *of, const et_ranges *right, const et_ranges *wrong,
                                    const et_regions *rows, et_tally *change, et_tally *caught)
{
    const et_image values = wrong->bounds.lower.of[of->buffer], truth = right->bounds.lower.of[of->buffer];
    const int channels = of->truth.channels;
    et_tally part;
    ET_TRY(
        et_judge(right->context, &(et_judging){values, truth, truth, {0}, channels}, rows, &part, of->error));
    et_tally_add(change, &part);
    ET_TRY(et_judge(right->context, &(et_judging){values, of->truth.lower, of->truth.upper, {0}, channels},
                    rows, &part, of->error));
    et_tally_add(caught, &part);
    return ET_OK;
}

static bool is_visible(const assessment *of, const et_tally *change)
{
    const et_format_info *format = et_format_describe(of->truth.actual.format);
    const double in_255ths = 255 * (format->kind == ET_KIND_FLOAT ? 1 : et_texel_step(format, 0, 0.5));
    return change->worst_excess * in_255ths >= VISIBLE_255THS &&
           change->excess * in_255ths >= VISIBLE_255THS * VISIBLE_PIXELS;
}

/* Sets `*slips` if the picture would be visibly wrong under the settings, and yet pass. */
static et_status try_wrong_draw(const assessment *of, exact_draw *right, const et_settings *settings,
                                bool *slips)
{
    exact_draw wrong = exact_draw_under(of, settings);
    const size_t enough = EVIDENCE_PER_DOUBT * (of->judgement->budget + 1);
    et_tally change = {0}, caught = {0};
    et_status status = ET_OK;
    row_sample sample;
    for (sample.phase = 0; status == ET_OK && caught.outside < enough &&
                           (sample.phase < PHASES_TO_SHOW || is_visible(of, &change)) &&
                           et_next_rows(&sample, et_image_size(&of->truth.states));) {
        for (int i = 0; i < 2 && status == ET_OK; i++)
            status = draw_exactly(of, &sample, i ? &wrong : right);
        if (status == ET_OK)
            status = weigh_wrong_values(of, &right->values, &wrong.values, &sample.regions, &change, &caught);
    }
    et_ranges_release(&wrong.values);
    *slips = status == ET_OK && caught.outside < enough && is_visible(of, &change);
    return status == ET_ERROR_MEMORY ? status : ET_OK; /* a wrong uniform may make a loop endless */
}

static et_status try_uniforms_off(const assessment *of, et_pass pass, const et_given_uniforms *uniforms,
                                  exact_draw *right, void *room)
{
    int tried = 0;
    for (const et_given_uniform *at = uniforms->items; at < uniforms->items + uniforms->count; at++) {
        double values[4];
        if (at->variable->type != ET_SCALAR_FLOAT || at->count < 1 || at->count > 4 ||
            tried++ >= MOST_UNIFORMS_TRIED)
            continue;
        for (int i = 0; i < at->count; i++)
            values[i] = at->values[i] * (1 + OFF_PERCENT / 100.0);
        et_settings wrong = *right->values.inputs.settings;
        *et_vary_draw(&wrong, pass, 1, room).added =
            (et_uniform_value){.name = at->label, .values = values, .count = at->count};
        bool slips;
        ET_TRY(try_wrong_draw(of, right, &wrong, &slips));
        if (slips)
            return et_raise_doubt(of, ET_DOUBT_WIDE,
                                  "the ranges of %s are so wide that it would pass with the uniform %s %d%% "
                                  "too large, though that shows",
                                  of->name, at->label, OFF_PERCENT);
    }
    return ET_OK;
}

/* Ranges that are only a few codes wide may still hide most of what a user's shader computes. */
et_status et_doubt_uniforms(const assessment *of)
{
    const et_settings *settings = of->ranges->inputs.settings;
    const et_pass pass = et_buffer_writer(settings, of->buffer);
    const et_tally *tally = &of->judgement->tally;
    const et_tally widths = {.excess = tally->width, .worst_excess = HUGE_VAL};
    if (!et_pass_draw(settings, pass) || et_holds_integers(et_format_describe(of->truth.actual.format)) ||
        !is_visible(of, &widths))
        return ET_OK;
    et_given_uniforms uniforms;
    void *room = malloc(et_varied_draw_bytes(settings, pass, 1));
    if (!room)
        return ET_OUT_OF_MEMORY(of->error);
    et_status status = et_given_uniforms_list(of->ranges, settings, pass, &uniforms, of->error);
    et_settings exactly = et_settings_borrow(settings);
    exactly.verify.allow = ET_ALLOW_EXACT;
    exact_draw right = exact_draw_under(of, &exactly);
    if (status == ET_OK)
        status = try_uniforms_off(of, pass, &uniforms, &right, room);
    et_ranges_release(&right.values);
    et_given_uniforms_release(&uniforms);
    free(room);
    return status;
}
