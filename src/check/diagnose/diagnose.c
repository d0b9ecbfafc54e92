/* Tries each family of guesses. If none is proven, it assumes those that came closest, and tries them again.
 */
#include "check/diagnose/diagnose.h"

#include "base/fail.h"
#include "check/diagnose/search.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* A line that is drawn or not, and a term that is missing, each have many causes. */
static bool may_have_rivals(const et_search *search)
{
    return search->is_two_valued || search->fits[0].guess.clauses[0].mistake == ET_MISTAKE_ZERO_INPUT;
}

/* Of equal guesses the first is named, so plain and common ones come first. */
static void try_families(et_search *search)
{
    static const struct {
        void (*try_all)(et_search *search);
        int least_cost; /* of a family that is too slow to be run for alternatives alone */
    } families[] = {{et_try_constant, 0},
                    {et_try_flips, 0},
                    {et_try_draw_states, 0},
                    {et_try_uniforms, 0},
                    {et_try_flood, 0},
                    {et_try_materials, 0},
                    {et_try_choices, 0},
                    {et_try_ports, 0},
                    {et_try_formats, 0},
                    {et_try_cameras, 0},
                    {et_try_uniform_numbers, 2},
                    {et_try_conventions, 0},
                    {et_try_unwritten_pixels, 0},
                    {et_try_zero_border, 0},
                    {et_try_scenes, 1},
                    {et_try_camera_numbers, 2},
                    {et_try_numbers, 2},
                    {et_try_output_images, 0},
                    {et_try_ssao, 0},
                    {et_try_blurs, 0},
                    {et_try_input_images, 2},
                    {et_try_port_numbers, 2},
                    {et_try_ssao_numbers, 2},
                    {et_try_blur_numbers, 2},
                    {et_try_output_numbers, 3}};
    const int assumed = et_guess_cost(&search->base);
    for (size_t i = 0; i < ET_COUNT_OF(families) && !et_search_is_over(search); i++)
        if (!et_search_has_cause(search) || may_have_rivals(search) ||
            assumed + families[i].least_cost < search->fits[0].cost)
            families[i].try_all(search);
}

static bool goes_on(const et_search *search)
{
    return !et_search_has_cause(search) && !et_search_is_over(search);
}

/* Assumes a guess and looks for a second mistake, and then for a third or for better numbers. */
static void pursue(et_search *search, const et_guess *guess, et_sample *sample)
{
    if (!goes_on(search) || !et_search_assume(search, guess, sample))
        return;
    try_families(search);
    for (int round = 0; round < 2 && goes_on(search) && search->candidate_count; round++) {
        const et_guess closer = search->candidates[0].guess;
        if (!et_search_examine(search, &closer, sample) || !et_search_assume(search, &closer, sample))
            return;
        et_try_choices(search);
        if (goes_on(search))
            et_try_numbers(search);
    }
}

static void explore(et_search *search)
{
    et_sample samples[ET_MAX_CANDIDATES];
    if (!et_search_examine(search, &search->original, samples) ||
        !et_search_assume(search, &search->original, samples))
        return;
    et_search_find_reach(search);
    /* The closest guess must be tried on the whole, so enough is held back for that. */
    const double held =
        search->for_wholes > 0
            ? search->budget / 8
            : fmin(et_work_of_passes(search, &search->original.settings, search->passes, NULL),
                   search->budget / 4);
    search->budget -= held;
    try_families(search);
    if (!et_search_has_cause(search) || search->fits[0].cost > 2 * ET_COST_ALTERATION)
        et_try_choice_pairs(search);
    if (goes_on(search))
        et_try_number_pairs(search);
    if (goes_on(search) && !search->fit_count)
        et_try_wider_allowances(search);
    search->was_cut_short |= et_search_is_over(search);
    search->budget = fmax(search->budget, search->work) + held;

    et_candidate candidates[ET_MAX_CANDIDATES];
    const int count = search->candidate_count;
    memcpy(candidates, search->candidates, sizeof candidates);
    /* The budget may not last for all of them, and each may be the closest guess. */
    for (int i = 0; i < count; i++)
        candidates[i].guess.is_refused |=
            !goes_on(search) || !et_search_examine(search, &candidates[i].guess, &samples[i]);
    for (int i = 0; i < count; i++)
        if (!candidates[i].guess.is_refused)
            pursue(search, &candidates[i].guess, &samples[i]);
}

static bool fails_with_two_values(const et_buffer_result *result)
{
    double values[3][4] = {{0}};
    int count = 0;
    const size_t bytes = (size_t)et_format_describe(result->actual.format)->bytes;
    const char *last = NULL;
    for (int y = 0; y < result->states.height; y++)
        ET_EACH_FAILURE (x, et_image_row(&result->states, y), 0, result->states.width) {
            const char *pixel = (const char *)et_image_row(&result->actual, y) + (size_t)x * bytes;
            if (last && memcmp(pixel, last, bytes) == 0)
                continue;
            last = pixel;
            et_image_load(&result->actual, x, y, 1, values[count]);
            bool is_new = true;
            for (int i = 0; i < count; i++)
                is_new &= memcmp((const char *)values[i], (const char *)values[count], sizeof *values) != 0;
            if ((count += is_new) == 3)
                return false;
        }
    return true;
}

/* A line that is either drawn or not tells little at each pixel. If two unlike settings both draw it, a
 * mistake that was not tried may do so too. Those that only turn a term off are all one mistake. */
static void doubt_rival_causes(et_search *search)
{
    if (!search->is_two_valued || !et_search_has_cause(search))
        return;
    for (const et_fit *rival = search->fits + 1; rival < search->fits + search->fit_count; rival++) {
        const et_clause *clause = rival->guess.clauses;
        if (rival->is_proven && rival->guess.clause_count == 1 && clause->mistake == ET_MISTAKE_SETTING &&
            !clause->is_zeroed)
            search->fits[0].is_proven = false;
    }
}

/* Several mistakes are not needed where fewer fit, even if those are not proven. */
static void doubt_needless_mistakes(et_search *search)
{
    for (int i = 1; i < search->fit_count; i++)
        if (search->fits[i].guess.clause_count < search->fits[0].guess.clause_count &&
            !search->fits[i].is_proven)
            search->fits[0].is_proven = false;
}

/* A change of one key is told shortest by the change itself. */
static void list_alternatives(et_search *search, const et_guess *named, et_diagnosis *diagnosis)
{
    for (const et_fit *fit = search->fits; fit < search->fits + search->fit_count; fit++) {
        if (et_guess_is_alike(&fit->guess, named) || fit->guess.clause_count > named->clause_count)
            continue;
        et_closest_guess words;
        et_guess_describe(search, &fit->guess, &words);
        const char *text = fit->guess.clauses[0].text[0] || fit->guess.clause_count > 1 || !words.settings[0]
                               ? words.text
                               : words.settings;
        if (strlen(diagnosis->alternatives) + strlen(text) + 3 < sizeof diagnosis->alternatives)
            et_sentence_append(diagnosis->alternatives, "; ", "%s", text);
    }
}

static void conclude(et_search *search, et_diagnosis *diagnosis)
{
    *diagnosis = (et_diagnosis){.ran_out = !et_search_has_cause(search) &&
                                           (search->was_cut_short || et_search_is_over(search))};
    et_closest_guess *closest = &diagnosis->closest;
    if (et_search_has_cause(search)) {
        et_closest_guess words;
        et_guess_describe(search, &search->fits[0].guess, &words);
        diagnosis->kind = ET_DIAGNOSIS_CAUSE;
        memcpy(diagnosis->name, words.name, sizeof words.name);
        memcpy(diagnosis->text, words.text, sizeof words.text);
        memcpy(diagnosis->settings, words.settings, sizeof words.settings);
        memcpy(diagnosis->transform, words.transform, sizeof words.transform);
        list_alternatives(search, &search->fits[0].guess, diagnosis);
        return;
    }
    et_sentence_append(diagnosis->text, "", "%s",
                       diagnosis->ran_out ? "no cause was proven before the search ran out of its budget"
                       : search->closest.clause_count ? "no cause is proven"
                                                      : "none of the usual mistakes fits, or comes close");
    if (!search->closest.clause_count)
        return;
    diagnosis->kind = ET_DIAGNOSIS_GUESS;
    et_guess_describe(search, &search->closest, closest);
    closest->explained = search->explained;
    et_sentence_append(diagnosis->text, "; ",
                       "the closest guess, which explains %.4g%% of the failures, is that %s",
                       floor(1000 * search->explained) / 10, closest->text);
    list_alternatives(search, &search->closest, diagnosis);
}

static void start(et_search *search)
{
    const et_inputs *inputs = &search->given->inputs;
    search->buffer = et_first_buffer(search->failed);
    search->pass = et_buffer_writer(inputs->settings, search->buffer);
    search->passes = ET_BIT(search->pass);
    ET_EACH_BUFFER (buffer, search->failed) {
        const et_buffer_result *result = &search->results[buffer];
        search->sources |= result->sources;
        ET_EACH_BUFFER (carried, result->carried)
            search->passes |= ET_BIT(et_buffer_writer(inputs->settings, carried));
    }
    search->size = et_image_size(&inputs->supplied.of[search->buffer]);
    search->is_two_valued =
        !et_search_draws(search) && fails_with_two_values(&search->results[search->buffer]);
    search->original.settings = et_settings_borrow(inputs->settings);
    search->original.scene = inputs->scene;
    search->filters_centres = search->given->filters_centres;
    et_survey_lay_out(search);
    et_search_set_budget(search);
}

static et_status diagnose_together(const et_ranges *given, et_buffer_set judged, et_buffer_set failed,
                                   const et_judgement *judgements, et_buffer_result *results, et_error *error)
{
    et_search *search = calloc(1, sizeof *search);
    if (!search)
        return ET_OUT_OF_MEMORY(error);
    search->given = given;
    search->judged = judged;
    search->failed = failed;
    search->results = results;
    start(search);
    et_trial_adopt(search, judgements);
    explore(search);
    doubt_rival_causes(search);
    doubt_needless_mistakes(search);
    ET_EACH_BUFFER (buffer, failed)
        conclude(search, &results[buffer].diagnosis);
    const et_status status = search->status;
    et_trial_release(&search->sampled);
    et_trial_release(&search->surveyed);
    et_trial_release(&search->whole);
    et_trial_release(&search->rival);
    for (int i = 0; i < 4; i++)
        et_trial_release(&search->lenders[i / 2][i % 2].trial);
    et_pool_release(&search->fresh);
    et_pool_release(&search->kept);
    free(search);
    return status == ET_OK ? ET_OK : ET_OUT_OF_MEMORY(error);
}

et_status et_diagnose(const et_ranges *given, et_buffer_set judged, const et_judgement *judgements,
                      et_buffer_result *results, et_error *error)
{
    et_buffer_set failed = 0;
    ET_EACH_BUFFER (buffer, judged)
        failed |= results[buffer].verdict == ET_VERDICT_FAIL ? ET_BIT(buffer) : 0;
    ET_EACH_BUFFER (buffer, failed) {
        /* One surface must explain all that a pass draws at a pixel, so those buffers share one mistake. */
        if (et_buffer_is_from_scene(given->inputs.settings, buffer))
            return diagnose_together(given, judged, failed, judgements, results, error);
        ET_TRY(diagnose_together(given, ET_BIT(buffer), ET_BIT(buffer), judgements, results, error));
    }
    return ET_OK;
}
