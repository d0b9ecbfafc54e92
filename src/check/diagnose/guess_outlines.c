/* Guesses about the blurs and the flood: other weights, a missing direction, other steps, a false seed. */
#include "check/diagnose/search.h"

#include "base/fail.h"
#include "pass/flood/schedule.h"
#include "pass/outline.h"

#include <math.h>

/* Starts a guess with the base's weights, `spacing` pixels apart. */
static float *guess_weights(et_search *search, const et_blur_taps *taps, int spacing, int cost)
{
    et_blur_settings *blur = &et_guess_start(search, ET_MISTAKE_SETTING, cost)->settings.blur;
    et_guess_name(search, "blur.weights");
    const int count = 2 * taps->radius * spacing + 1;
    float *weights = et_guess_memory(search, (size_t)count * sizeof *weights);
    for (int i = 0; weights && i < count; i++)
        weights[i] = i % spacing ? 0 : taps->weights[i / spacing];
    blur->weights = (et_table){weights, count, 0};
    return weights;
}

static void try_weights(et_search *search)
{
    et_blur_taps taps;
    et_blur_taps_fill(&search->base.settings.blur, &taps);
    guess_weights(search, &taps, 2, ET_COST_ALTERATION);
    et_guess_say(search, "the blur's taps are two pixels apart");
    et_guess_transform(search, "blur.weights: put a zero between each two");
    et_guess_try(search);
    static const char *const places[] = {"first", "middle", "last"};
    for (int place = 0; place < 3; place++) {
        float *weights = guess_weights(search, &taps, 1, ET_COST_ALTERATION);
        if (!weights)
            return;
        weights[(ptrdiff_t)place * taps.radius] = 0;
        et_guess_say(search, "the blur's %s tap is missing", places[place]);
        et_guess_transform(search, "blur.weights: zero that one");
        et_guess_try(search);
    }
}

static void guess_scaled_weights(et_search *search, const et_unknowns *unknowns, const float *values)
{
    const et_blur_taps *taps = unknowns->data;
    float *weights = guess_weights(search, taps, 1, ET_COST_CONVENTION);
    for (int i = 0; weights && i <= 2 * taps->radius; i++)
        weights[i] *= values[0];
    search->guess.is_refused |= values[0] <= 0;
    et_guess_fitted(search, values[0]);
    et_guess_say(search, "the blur's weights are not normalised: they are %g times what they should be",
                 (double)values[0]);
    et_guess_transform(search, "blur.weights: multiply by %g", (double)values[0]);
}

void et_try_blur_numbers(et_search *search)
{
    if (!(search->passes & ET_BIT(ET_PASS_BLUR)))
        return;
    et_blur_taps taps;
    et_blur_taps_fill(&search->base.settings.blur, &taps);
    et_try_unknowns(search,
                    &(et_unknowns){.guess = guess_scaled_weights, .data = &taps, .count = 1, .start = {1}});
}

/* Runs the blur along one axis: twice on the silhouette, or once on ao with the weights of a row of its
 * square.
 */
static et_status bound_along_one_axis(et_search *search, et_trial *trial, const et_regions *regions)
{
    const bool is_ao = search->pass == ET_PASS_AO_BLUR;
    et_settings settings = trial->settings;
    settings.blur.axes = (et_list){1, {trial->guess->variant}};
    float weights[ET_MAX_BLUR_TAPS] = {0};
    if (is_ao) {
        for (int i = 0; i < settings.ao_blur.size; i++)
            weights[i] = 1 / (float)settings.ao_blur.size;
        settings.blur.weights = (et_table){weights, settings.ao_blur.size / 2 * 2 + 1, 0};
        settings.blur.downsample = 1;
    }
    et_pass_call call;
    ET_TRY(et_ranges_call(&trial->ranges, search->pass, &call, NULL));
    call.settings = &settings;
    call.size = search->size;
    const et_buffer buffer = search->buffer;
    et_slot result = call.buffers[is_ao ? ET_BUFFER_AO : ET_BUFFER_SILHOUETTE];
    const int reach = et_pass_describe(ET_PASS_BLUR)->footprint(&settings);
    const et_size margin =
        trial->guess->variant == ET_BLUR_ALONG_X ? (et_size){reach, 1} : (et_size){1, reach};
    et_regions near = {.size = search->size};
    if (regions && !et_regions_around(regions, margin, &trial->ranges.rects, &near))
        return ET_ERROR_MEMORY;
    for (int left = is_ao ? 1 : 2; left > 0; left--) {
        call.buffers[ET_BUFFER_SILHOUETTE] = result;
        call.buffers[ET_BUFFER_BLURRED] = (et_slot){0};
        ET_TRY(et_trial_call(search, trial, ET_PASS_BLUR, &call, ET_BUFFER_BLURRED,
                             trial->bounds.lower.of[buffer].format, left > 1 && regions ? &near : regions));
        result = call.buffers[ET_BUFFER_BLURRED];
    }
    trial->bounds.lower.of[buffer] = result.image;
    trial->bounds.upper.of[buffer] = result.upper;
    return ET_OK;
}

void et_try_blurs(et_search *search)
{
    if (search->passes & ET_BIT(ET_PASS_BLUR))
        try_weights(search);
    /* The blur would read alpha from an ao of four channels. */
    const et_format_info *ao = et_format_describe(search->given->plan.shapes.of[ET_BUFFER_AO].format);
    const bool is_ao = search->pass == ET_PASS_AO_BLUR && ao->channels < 4;
    if (!is_ao && (search->pass != ET_PASS_BLUR || search->base.settings.blur.downsample > 1))
        return;
    for (et_blur_axis axis = ET_BLUR_ALONG_X; axis <= ET_BLUR_ALONG_Y; axis++) {
        et_guess_start(search, ET_MISTAKE_MISSING_DIRECTION, ET_COST_ALTERATION);
        et_guess_bound_by(search, bound_along_one_axis, (int)axis);
        et_guess_say(search, "the %s direction of the blur is missing%s",
                     axis == ET_BLUR_ALONG_X ? "vertical" : "horizontal",
                     is_ao ? "" : ", and the other runs twice");
        et_guess_transform(search, "%s along %c alone", is_ao ? "average ao" : "blur the silhouette twice",
                           axis == ET_BLUR_ALONG_X ? 'x' : 'y');
        et_guess_try(search);
    }
}

static void try_steps(et_search *search, const et_list *steps, const char *text)
{
    et_guess_start(search, ET_MISTAKE_SETTING, ET_COST_ALTERATION);
    et_guess_write(search, et_setting_named("flood.steps"), &(et_setting_value){.list = *steps});
    if (search->base.settings.flood.schedule != ET_SCHEDULE_PLAIN)
        et_guess_set(search, "flood.schedule=plain");
    if (steps->count == 0)
        et_guess_set(search, "flood.width=0");
    et_guess_say(search, "%s", text);
    et_guess_try(search);
}

/* Longer steps soon need the whole frame for any pixel. All that they do is bring the flood nearer to the
 * exact transform, which is far quicker. */
static bool exact_transform_mends_some(et_search *search)
{
    et_guess_start(search, ET_MISTAKE_SETTING, ET_COST_CONVENTION);
    et_guess_set(search, "flood.method=exact flood.schedule=plain");
    search->guess.settings.flood.steps.count = 0;
    return isinf(et_guess_misfit(search, true)) || search->sampled.total.outside < search->on_probe.outside;
}

static void try_flood_steps(et_search *search)
{
    et_flood_steps planned;
    et_flood_steps_fill(&search->base.settings.flood, &planned);
    if (planned.count == 0 || planned.count >= ET_MAX_LIST_ITEMS)
        return;
    et_list all = {.count = planned.count};
    memcpy(all.items, planned.steps, (size_t)planned.count * sizeof(int));
    for (et_list rest = all; rest.count > 0;) {
        rest = et_list_without(&rest, 0);
        try_steps(search, &rest, "too few flood steps: the longest are missing");
    }
    for (et_list rest = all; --rest.count > 0;)
        try_steps(search, &rest, "too few flood steps: the last, shortest ones are missing");
    for (int place = 1; place + 1 < all.count; place++) {
        const et_list rest = et_list_without(&all, place);
        try_steps(search, &rest, "too few flood steps: one is missing");
    }
    et_list other = all;
    for (int i = 0; i < all.count; i++)
        other.items[i] = all.items[all.count - 1 - i];
    try_steps(search, &other, "the flood's steps run in the opposite order");
    for (int i = 0; i < all.count; i++)
        other.items[i] = et_min(2 * all.items[i], ET_MAX_OUTLINE_WIDTH);
    try_steps(search, &other, "the flood's steps are twice as long as they should be");
    if (!exact_transform_mends_some(search))
        return;
    for (other = all; other.count < ET_MAX_LIST_ITEMS && other.items[0] < search->size.width;) {
        memmove(other.items + 1, other.items, (size_t)other.count++ * sizeof(int));
        other.items[0] *= 2;
        try_steps(search, &other, "the flood has more steps than its width needs");
    }
}

/* numbers: the false seed's coordinate on both axes, and whether it also wins where it is nearer than a true
 * one.
 */
static void measure_to_sentinel(const et_transform *transform, int x, int y, double rgba[4])
{
    const double dx = x + 0.5 - transform->numbers[0], dy = y + 0.5 - transform->numbers[0];
    if (rgba[0] > 2 * ET_MAX_SIDE || transform->numbers[1] != 0)
        rgba[0] = fmin(rgba[0], sqrt(dx * dx + dy * dy));
}

static void try_sentinels(et_search *search)
{
    for (int i = 0; i < 4; i++) {
        const et_transform transform = {.map = measure_to_sentinel, .numbers = {i & 2 ? 0 : -1, i & 1}};
        et_guess *guess = et_guess_start(search, ET_MISTAKE_SENTINEL_AS_SEED, ET_COST_CONVENTION);
        if (search->buffer == ET_BUFFER_DISTANCE) {
            guess->is_refused |= guess->output.map || guess->output.curve;
            guess->output.map = transform.map;
            memcpy(guess->output.numbers, transform.numbers, sizeof transform.numbers);
        } else {
            et_guess_input(search, ET_BUFFER_DISTANCE, &transform);
        }
        et_guess_say(search,
                     "the mark for \"no seed\", (%g, %g), is used as a seed, in the corner of pixel 0,0",
                     transform.numbers[0], transform.numbers[0]);
        et_guess_transform(search, "in distance, measure to that point %s",
                           i & 1 ? "wherever it is nearer" : "where no seed arrived");
        et_guess_try(search);
    }
}

void et_try_flood(et_search *search)
{
    if (search->buffer == ET_BUFFER_DISTANCE ||
        (search->given->plan.reads[search->pass] & ET_BIT(ET_BUFFER_DISTANCE)))
        try_sentinels(search);
    if (search->passes & ET_BIT(ET_PASS_FLOOD))
        try_flood_steps(search);
}
