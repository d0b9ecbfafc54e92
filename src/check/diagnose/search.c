/* Weighs a guess. That a buffer passes under it does not make it the cause: wider ranges would do that too,
 * and so, for a handful of pixels, would luck. A cause must move the ranges onto enough of the failing
 * values. */
#include "check/diagnose/search.h"

#include "base/fail.h"
#include "image/texel.h"

#include <math.h>

enum {
    PROBE_RUNS = 8,
    FAILING_RUNS = 40,
    SPREAD_RUNS = 16,
    REFUTING_RUNS = 16,
    FEWEST_SURVEYED = 256, /* failing pixels, that stand for those of the whole */
    MOST_WEIGHED = 4096,   /* of the failing pixels; more are sampled */

    /* The telling pixels that a mistake needs: so many for each unit of its cost, or if it has a fitted
     * number, a fixed count and fewer for each unit. */
    EVIDENCE_A_COST = 6,
    EVIDENCE_TO_FIT = 16,
    EVIDENCE_A_FITTED_COST = 3,
    MOST_FITTED_MISTAKES = 2,
    /* Added to the cost of a guess that fits by wider ranges, or whose number could as well be another. */
    COST_OF_VAGUENESS = 5
};

/* A guess is pursued only if its misfit is below this. */
static const double PROMISING = 0.92;

/* Below this misfit a cause is likely to be near, and the budget grows. */
static const double ENCOURAGING = 0.3;

/* A guess that takes so many times the usual work is pursued only if it is that near. */
static const double DEAR = 8;

/* What is left of the sample's excess, as a share of the base's; and the excess of a pixel, as a value. */
static const double VERY_CLOSE = 0.05, SLIGHT = 1e-3;

/* A closest guess must explain such a share of the failures, and each unit of its cost must earn the last. */
static const double LEAST_EXPLAINED = 0.3, LEAST_EXPLAINED_BY_SEVERAL = 0.9, SHARE_A_COST = 0.02;

/* How far a share that the survey gives may be from the whole's. */
static const double SURVEY_ERROR = 0.05;

static const uint8_t *state_row(const et_trial *trial, et_buffer buffer, int y)
{
    return et_image_row(&trial->judgements[buffer].states, y);
}

static void add_run(et_sample *sample, et_rect run)
{
    for (int i = 0; i < sample->count; i++)
        if (sample->runs[i].x0 == run.x0 && sample->runs[i].y0 == run.y0)
            return;
    if (sample->count < ET_MAX_SAMPLE_RUNS)
        sample->runs[sample->count++] = run;
}

static void add_failing_runs(const et_search *search, const et_trial *trial, int wanted, et_sample *sample)
{
    et_buffer_set failing = 0;
    ET_EACH_BUFFER (buffer, search->judged)
        failing |= trial->judgements[buffer].tally.outside ? ET_BIT(buffer) : 0;
    ET_EACH_BUFFER (buffer, failing) {
        et_rect runs[ET_MAX_SAMPLE_RUNS];
        const int count = et_failing_runs(&trial->judgements[buffer].states,
                                          et_divide_up(wanted, __builtin_popcountll(failing)), runs);
        for (int i = 0; i < count; i++)
            add_run(sample, runs[i]);
    }
}

static bool run_sample(et_search *search, const et_guess *guess, bool on_probe)
{
    const et_sample *sample = &search->sample;
    const et_regions runs = {sample->runs, on_probe ? sample->probe_count : sample->count, search->size};
    return et_trial_run(search, &search->sampled, guess, &runs);
}

static void measure_base(et_search *search, bool on_probe)
{
    if (run_sample(search, &search->base, on_probe))
        *(on_probe ? &search->on_probe : &search->on_sample) = search->sampled.total;
}

/* The count of failures tells more near the truth, and their distance further off. Sums are rounded to float,
 * since the order of their terms depends on the instruction set. */
static double misfit_against(const et_tally *guessed, const et_tally *base)
{
    const double by_count = (double)guessed->outside / fmax((double)base->outside, 1);
    return base->excess > 0 ? (double)(float)((by_count + guessed->excess / base->excess) / 2) : by_count;
}

/* Beneath a mistake, the slight errors of a LINEAR sampler at texel centres may not have shown. They are
 * allowed from the first guess that comes very close, and that they bring closer. */
static bool run_guess_on_sample(et_search *search, bool on_probe)
{
    if (!run_sample(search, &search->guess, on_probe))
        return false;
    const et_tally narrow = search->sampled.total;
    const double excess = on_probe ? search->on_probe.excess : search->on_sample.excess;
    if (search->filters_centres || !narrow.outside || !et_ranges_may_widen(search->given, search->pass) ||
        narrow.excess > fmax(VERY_CLOSE * excess, SLIGHT * (double)narrow.outside))
        return true;
    search->filters_centres = true;
    const bool has_run = run_sample(search, &search->guess, on_probe);
    search->filters_centres = has_run && search->sampled.total.outside < narrow.outside;
    if (!search->filters_centres)
        search->sampled.total = narrow;
    return has_run;
}

double et_guess_misfit(et_search *search, bool on_probe)
{
    if (!run_guess_on_sample(search, on_probe))
        return HUGE_VAL;
    /* Settings under which little is defined would make any buffer legal. */
    const et_tally *guessed = &search->sampled.total,
                   *base = on_probe ? &search->on_probe : &search->on_sample;
    if (!et_transform_moves(&search->guess.output) && guessed->loose > 2 * base->loose + guessed->pixels / 2)
        return HUGE_VAL;
    return misfit_against(guessed, base);
}

/* Of the pixels that fail in one trial, those that are legal in another. */
typedef struct evidence {
    size_t mended;
    size_t telling; /* the range moved onto the value, and is no wider than the move was long */
    size_t slight;  /* the range only grew, but by no more than a step at each end */
} evidence;

static void weigh_pixel(const et_trial *before, const et_trial *after, et_buffer buffer, int x, int y,
                        evidence *sum)
{
    const et_format_info *format = et_format_describe(after->actual.of[buffer].format);
    double value[4], old[2][4], new[2][4];
    et_image_load(&after->actual.of[buffer], x, y, 1, value);
    et_image_load(&before->bounds.lower.of[buffer], x, y, 1, old[0]);
    et_image_load(&before->bounds.upper.of[buffer], x, y, 1, old[1]);
    et_image_load(&after->bounds.lower.of[buffer], x, y, 1, new[0]);
    et_image_load(&after->bounds.upper.of[buffer], x, y, 1, new[1]);
    bool is_telling = false, is_slight = true;
    for (int c = 0; c < after->judgements[buffer].channels; c++) {
        const double distance = fmax(old[0][c] - value[c], value[c] - old[1][c]);
        if (distance <= 0 || isnan(old[0][c]))
            continue;
        const double old_width = old[1][c] > old[0][c] ? old[1][c] - old[0][c] : 0,
                     new_width = new[1][c] == new[0][c] ? 0 : new[1][c] - new[0][c];
        const bool has_moved = new[0][c] > old[0][c] || new[1][c] < old[1][c];
        const double step = fmax(et_texel_step(format, c, value[c]), fabs(value[c]) / 256);
        is_telling |= has_moved && new_width <= 1.01 * (2 * old_width + distance);
        is_slight &= new_width <= old_width + 2.01 * step;
    }
    sum->telling += is_telling;
    sum->slight += !is_telling && is_slight;
}

static evidence weigh_buffer(const et_trial *before, const et_trial *after, et_buffer buffer,
                             const et_regions *regions)
{
    /* Without bounds, legal values are those of some surface. Values that all fit a coarser format tell of
     * it. */
    const bool has_widths = before->bounds.lower.of[buffer].data && after->bounds.lower.of[buffer].data &&
                            before->actual.of[buffer].format == after->actual.of[buffer].format;
    const size_t stride =
        1 + (size_t)fmin((double)before->judgements[buffer].tally.outside, et_regions_area(regions)) /
                MOST_WEIGHED;
    evidence sum = {0};
    size_t skipped = stride - 1;
    for (const et_rect *rect = regions->rects; rect < regions->rects + regions->count; rect++)
        for (int y = rect->y0; y < rect->y1; y++) {
            const uint8_t *old = state_row(before, buffer, y), *new = state_row(after, buffer, y);
            ET_EACH_FAILURE (x, old, rect->x0, rect->x1) {
                skipped = skipped + 1 < stride ? skipped + 1 : 0;
                if (skipped || (new[x] & ET_PIXEL_OUTSIDE) || new[x] == ET_PIXEL_MASKED)
                    continue;
                sum.mended++;
                if (has_widths)
                    weigh_pixel(before, after, buffer, x, y, &sum);
                else
                    sum.telling += !(new[x] & ET_PIXEL_LOOSE);
            }
        }
    return (evidence){sum.mended * stride, sum.telling * stride, sum.slight * stride};
}

/* The evidence for the guess of the whole trial or of the survey's, against a rival that is judged in the
 * same way. */
static evidence weigh(et_search *search, const et_trial *trial, const et_guess *rival)
{
    const et_regions *survey = trial == &search->surveyed ? &search->survey.regions : NULL;
    const bool needs_bounds =
        trial->bounds.lower.of[search->buffer].data && !search->first.bounds.lower.of[search->buffer].data;
    const et_trial *before = &search->first;
    if (rival->clause_count || needs_bounds) {
        et_guess judged = *rival;
        judged.is_bounded = needs_bounds;
        before = &search->rival;
        if (!et_trial_run(search, &search->rival, &judged, survey))
            return (evidence){0};
    }
    const et_regions all = {&(et_rect){0, 0, search->size.width, search->size.height}, 1, search->size};
    evidence most = {0};
    ET_EACH_BUFFER (buffer, search->failed) {
        const evidence own = weigh_buffer(before, trial, buffer, survey ? survey : &all);
        most = own.telling > most.telling || !most.mended ? own : most;
    }
    return most;
}

/* The trial of the whole, unless the survey already fails. NULL if the guess makes no sense. */
static const et_trial *run_widely(et_search *search)
{
    const et_regions *survey = &search->survey.regions;
    if (survey->count && !et_trial_run(search, &search->surveyed, &search->guess, survey))
        return NULL;
    if (survey->count && !et_trial_is_legal(&search->surveyed))
        return &search->surveyed;
    /* It passes only by leaving out what failed. */
    if (survey->count && search->surveyed.mask.data &&
        !weigh(search, &search->surveyed, &search->original).mended)
        return NULL;
    return et_trial_run(search, &search->whole, &search->guess, NULL) ? &search->whole : NULL;
}

static bool passes_whole(et_search *search)
{
    const et_trial *trial = run_widely(search);
    return trial && et_trial_is_legal(trial);
}

bool et_guess_is_refuted(et_search *search)
{
    return et_guess_misfit(search, false) > 0 || !passes_whole(search);
}

static bool discriminates(evidence found)
{
    return found.telling > 0 && 4 * found.telling >= found.mended;
}

static size_t evidence_needed(const et_clause *clause)
{
    return (size_t)(clause->is_fitted ? EVIDENCE_TO_FIT + EVIDENCE_A_FITTED_COST * clause->cost
                                      : EVIDENCE_A_COST * clause->cost);
}

/* Of several mistakes, none may be there only to mop up a few pixels. */
static bool needs_each_mistake(et_search *search)
{
    const et_guess *guess = &search->guess;
    for (int i = 0; i < guess->clause_count && guess->clause_count > 1; i++) {
        const et_clause *clause = &guess->clauses[i];
        const bool is_keys_alone = clause->key_count && !clause->transform[0];
        if (!is_keys_alone && i < guess->clause_count - 1)
            continue; /* it was assumed for what it gained */
        et_guess without = is_keys_alone ? *guess : search->base;
        for (int k = 0; is_keys_alone && k < clause->key_count; k++) {
            et_setting_value declared;
            et_setting_read(&search->original.settings, clause->keys[k], &declared);
            et_setting_write(&without.settings, clause->keys[k], &declared);
        }
        const evidence found = weigh(search, &search->whole, &without);
        if (!discriminates(found) || found.telling < evidence_needed(clause))
            return false;
    }
    return true;
}

static bool is_loose(const et_guess *guess)
{
    for (int i = 0; i < guess->clause_count; i++)
        if (guess->clauses[i].is_loose)
            return true;
    return false;
}

/* Whether the sample's values are all so close that the picture is nearly a constant. */
static bool is_faint(const et_search *search)
{
    const et_image *actual = &search->first.actual.of[search->buffer];
    double least[4] = {HUGE_VAL, HUGE_VAL, HUGE_VAL, HUGE_VAL},
           most[4] = {-HUGE_VAL, -HUGE_VAL, -HUGE_VAL, -HUGE_VAL};
    for (const et_rect *run = search->sample.runs; run < search->sample.runs + search->sample.count; run++) {
        double values[ET_RUN_PIXELS][4];
        et_image_load(actual, run->x0, run->y0, run->x1 - run->x0, values[0]);
        for (int i = 0; i < 4 * (run->x1 - run->x0); i++) {
            least[i % 4] = fmin(least[i % 4], values[i / 4][i % 4]);
            most[i % 4] = fmax(most[i % 4], values[i / 4][i % 4]);
        }
    }
    for (int c = 0; c < search->results[search->buffer].channels; c++)
        if (most[c] - least[c] > (double)ET_VISIBLE_SHARE * fmax(most[c], -least[c]))
            return false;
    return !et_search_draws(search);
}

static bool is_proven(et_search *search, size_t telling)
{
    const et_guess *guess = &search->guess;
    size_t needed = 0;
    int fitted = 0;
    for (int i = 0; i < guess->clause_count; i++) {
        needed += evidence_needed(&guess->clauses[i]);
        fitted += guess->clauses[i].is_fitted;
    }
    if (is_loose(guess) || telling < needed || fitted > MOST_FITTED_MISTAKES)
        return false;
    /* Where a bug has all but wiped out the effect, a number and a second mistake can mimic what is left. */
    if (fitted && guess->clause_count > 1 && is_faint(search))
        return false;
    return et_trial_doubt(search, &search->whole) == ET_DOUBT_NONE && needs_each_mistake(search);
}

static double share_explained(const et_tally *guessed, const et_tally *original)
{
    return 1 - (double)guessed->outside / (double)original->outside;
}

static bool is_closest(const et_search *search, const et_guess *guess, int cost, double explained)
{
    return explained >= (guess->clause_count > 1 ? LEAST_EXPLAINED_BY_SEVERAL : LEAST_EXPLAINED) &&
           (!search->closest.clause_count || explained - SHARE_A_COST * cost > search->merit);
}

static void keep_if_closest(et_search *search, const et_guess *guess, int cost)
{
    const double explained = share_explained(&search->whole.total, &search->first.total);
    if (!is_closest(search, guess, cost, explained))
        return;
    search->closest = *guess;
    search->explained = explained;
    search->merit = explained - SHARE_A_COST * cost;
    et_guess_keep(search);
}

static bool ranks_before(const et_fit *a, const et_fit *b)
{
    return a->is_proven != b->is_proven ? a->is_proven : a->cost < b->cost;
}

/* Keeps the best of those that are alike, in order. */
static void keep_fit(et_search *search, const et_fit *fit)
{
    int place = 0;
    while (place < search->fit_count && !et_guess_is_alike(&search->fits[place].guess, &fit->guess))
        place++;
    if (place == search->fit_count && place < ET_MAX_FITS)
        search->fit_count++;
    else if (!ranks_before(fit, &search->fits[place = et_min(place, ET_MAX_FITS - 1)]))
        return;
    for (; place > 0 && ranks_before(fit, &search->fits[place - 1]); place--)
        search->fits[place] = search->fits[place - 1];
    search->fits[place] = *fit;
    et_guess_keep(search);
}

/* A correct shader of another form, such as one with paired linear taps, has one key that says so. All that
 * shows of it may be one more rounding. */
static bool is_another_form(const et_guess *guess, evidence found)
{
    return guess->clause_count == 1 && guess->clauses[0].mistake == ET_MISTAKE_SETTING &&
           guess->clauses[0].cost == ET_COST_CONVENTION && found.mended > 0 &&
           found.telling + found.slight == found.mended;
}

/* The whole buffer is legal under the guess. */
static void weigh_fit(et_search *search)
{
    const et_guess *guess = &search->guess;
    const evidence found = weigh(search, &search->whole, &search->original);
    const bool is_vague = !discriminates(found);
    if (is_vague && !is_another_form(guess, found))
        return;
    et_fit fit = {*guess, et_guess_cost(guess) + (is_vague || is_loose(guess) ? COST_OF_VAGUENESS : 0),
                  false};
    keep_if_closest(search, guess, fit.cost);
    fit.is_proven = is_proven(search, is_vague ? found.mended : found.telling);
    keep_fit(search, &fit);
}

/* Keeps the best of those that are alike, in order. */
static void keep_candidate(et_search *search, double misfit)
{
    et_candidate *candidates = search->candidates;
    int place = 0;
    while (place < search->candidate_count && !et_guess_is_alike(&candidates[place].guess, &search->guess))
        place++;
    if (place == search->candidate_count && place < ET_MAX_CANDIDATES)
        search->candidate_count++;
    else if (misfit >= candidates[place = et_min(place, ET_MAX_CANDIDATES - 1)].misfit)
        return;
    for (; place > 0 && misfit < candidates[place - 1].misfit; place--)
        candidates[place] = candidates[place - 1];
    candidates[place] = (et_candidate){search->guess, misfit};
    if (misfit < ENCOURAGING) {
        search->budget += search->encouragement;
        search->encouragement = 0;
    }
    et_guess_keep(search);
}

/* False if the guess is refuted, by pixels that then join the sample. */
static bool settle_on_whole(et_search *search)
{
    for (;;) {
        const et_trial *trial = run_widely(search);
        if (!trial)
            return true;
        if (et_trial_is_legal(trial))
            break;
        const bool was_narrow = !search->filters_centres;
        add_failing_runs(search, trial, REFUTING_RUNS, &search->sample);
        measure_base(search, false);
        if (!was_narrow || et_guess_misfit(search, false) > 0 || !search->filters_centres)
            return false;
    }
    const double budget = search->budget;
    search->budget += et_search_has_cause(search) ? 0 : search->reserve;
    weigh_fit(search);
    search->budget = et_search_has_cause(search) ? search->budget : budget;
    return true;
}

void et_guess_try(et_search *search)
{
    et_guess_drop_undone(search);
    const double before = search->work, on_probe = et_guess_misfit(search, true);
    if (on_probe > (et_search_has_cause(search) ? 0 : PROMISING))
        return;
    /* A far wider blur or flood comes somewhat closer to any picture. */
    const et_regions probe = {search->sample.runs, search->sample.probe_count, search->size};
    if (on_probe > ENCOURAGING && search->work - before > DEAR * et_work_as_usual(search, &probe))
        return;
    const double misfit = et_guess_misfit(search, false);
    if (misfit > PROMISING)
        return;
    /* Wider ranges come closer to anything, by half of what they gain in width. */
    const double widening = fmax(search->sampled.total.width - search->on_sample.width, 0) / 2;
    const double rank = misfit +
                        fmin((double)(float)(widening / search->on_sample.excess), misfit + PROMISING / 2) +
                        SHARE_A_COST * et_guess_cost(&search->guess);
    /* Within a budget, the sample may have failures where the whole passes. */
    const bool is_within_budget =
        search->results[search->buffer].budget && et_trial_is_legal(&search->sampled) && misfit < 0.25;
    if ((misfit == 0 || is_within_budget) && settle_on_whole(search))
        return;
    keep_candidate(search, rank);
}

void et_guess_try_however_wide(et_search *search)
{
    if (run_sample(search, &search->guess, true) && !search->sampled.total.outside)
        (void)settle_on_whole(search);
}

void et_guess_try_as_mask(et_search *search)
{
    if (!run_sample(search, &search->guess, false) || search->sampled.total.outside ||
        !passes_whole(search) || et_trial_doubt(search, &search->whole) != ET_DOUBT_NONE)
        return;
    keep_fit(search,
             &(et_fit){.guess = search->guess, .cost = et_guess_cost(&search->guess), .is_proven = true});
}

void et_guess_try_as_excuse(et_search *search)
{
    if (et_guess_misfit(search, true) == 0 && !et_guess_is_refuted(search) &&
        et_trial_doubt(search, &search->whole) == ET_DOUBT_NONE)
        keep_if_closest(search, &search->guess, COST_OF_VAGUENESS);
}

static int cost_as_closest(const et_guess *guess)
{
    return et_guess_cost(guess) + (is_loose(guess) ? COST_OF_VAGUENESS : 0);
}

static bool is_mostly_telling(evidence found, double leeway)
{
    return (double)found.telling > (0.5 - leeway) * (double)found.mended;
}

/* What only widens the ranges would make the next guess look better than it is. */
static bool only_widens(evidence found, const et_tally *guessed, const et_tally *original)
{
    return !is_mostly_telling(found, 0) && guessed->loose > 2 * original->loose + guessed->pixels / 20;
}

/* These give the trial from which a sample may be drawn, or NULL if the guess is no better than the original.
 */
static const et_trial *examine_whole(et_search *search, const et_guess *guess)
{
    et_trial *whole = &search->whole;
    if (!et_trial_run(search, whole, guess, NULL) || et_trial_is_legal(whole) ||
        misfit_against(&whole->total, &search->first.total) > PROMISING)
        return NULL;
    const evidence found = weigh(search, whole, &search->original);
    if (is_mostly_telling(found, 0))
        keep_if_closest(search, guess, cost_as_closest(guess));
    return only_widens(found, &whole->total, &search->first.total) ? NULL : whole;
}

/* The whole is still needed to say how much the closest guess explains, and to find the last few failures. */
static const et_trial *examine_survey(et_search *search, const et_guess *guess)
{
    et_survey *survey = &search->survey;
    et_trial *part = &search->surveyed;
    if (!survey->original.pixels && et_trial_run(search, part, &search->original, &survey->regions))
        survey->original = part->total;
    if (!et_trial_run(search, part, guess, &survey->regions) ||
        misfit_against(&part->total, &search->first.total) > PROMISING)
        return NULL;
    const evidence found = weigh(search, part, &search->original);
    const double explained = share_explained(&part->total, &survey->original);
    if (!survey->original.outside || (explained > 0.5 && part->total.outside < FEWEST_SURVEYED) ||
        (is_mostly_telling(found, SURVEY_ERROR) &&
         is_closest(search, guess, cost_as_closest(guess), explained + SURVEY_ERROR)))
        return examine_whole(search, guess);
    const bool is_better = misfit_against(&part->total, &survey->original) <= PROMISING &&
                           !only_widens(found, &part->total, &survey->original);
    return is_better ? part : NULL;
}

bool et_search_examine(et_search *search, const et_guess *guess, et_sample *sample)
{
    const et_trial *trial = !guess->clause_count           ? &search->first
                            : search->survey.regions.count ? examine_survey(search, guess)
                                                           : examine_whole(search, guess);
    if (!trial)
        return false;
    sample->count = 0;
    add_failing_runs(search, trial, PROBE_RUNS, sample);
    sample->probe_count = sample->count;
    add_failing_runs(search, trial, FAILING_RUNS, sample);
    const double runs = (double)et_divide_up(search->size.width, ET_RUN_PIXELS) * search->size.height;
    for (int i = 1; i <= SPREAD_RUNS; i++)
        add_run(sample, et_run_at(search->size, (size_t)(fmod(i * ET_GOLDEN_RATIO, 1) * runs)));
    return true;
}

bool et_search_assume(et_search *search, const et_guess *guess, const et_sample *sample)
{
    search->base = *guess;
    for (int i = 0; i < 4; i++)
        search->lenders[i / 2][i % 2].runs = 0;
    et_guess_complete_inputs(search, guess);
    search->sample = *sample;
    search->candidate_count = 0;
    measure_base(search, true);
    measure_base(search, false);
    return et_camera_resolve(&guess->settings, search->given->plan.size, &search->camera, NULL) == ET_OK;
}
