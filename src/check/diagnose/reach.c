/* A user's draw may read anywhere, but most read near their own pixel. If the sample shows that, what is
 * carried to the draw need only be computed round the sample. */
#include "check/diagnose/search.h"

enum {
    LEAST_REACH = 2,
    MOST_REACH = 16
};

/* A copy of a bound that holds only `filler` bytes beyond the regions. It has no data if memory ran out. */
static et_image cut_out(et_search *search, const et_image *bound, const et_regions *regions, int filler)
{
    const et_image copy = et_pool_image(search, &search->fresh, et_image_size(bound), bound->format);
    if (!copy.data)
        return copy;
    const size_t bytes = (size_t)et_format_describe(bound->format)->bytes;
    memset(copy.data, filler, (size_t)copy.stride * (size_t)copy.height);
    for (const et_rect *rect = regions->rects; rect < regions->rects + regions->count; rect++)
        for (int y = rect->y0; y < rect->y1; y++)
            memcpy((char *)et_image_row(&copy, y) + (size_t)rect->x0 * bytes,
                   (const char *)et_image_row(bound, y) + (size_t)rect->x0 * bytes,
                   (size_t)(rect->x1 - rect->x0) * bytes);
    search->work += (double)ET_WORK_TO_COPY * copy.width * copy.height;
    return copy;
}

static bool agree_in(const et_image *a, const et_image *b, const et_regions *runs)
{
    const size_t bytes = (size_t)et_format_describe(a->format)->bytes;
    for (const et_rect *run = runs->rects; run < runs->rects + runs->count; run++)
        if (memcmp((const char *)et_image_row(a, run->y0) + (size_t)run->x0 * bytes,
                   (const char *)et_image_row(b, run->y0) + (size_t)run->x0 * bytes,
                   (size_t)(run->x1 - run->x0) * bytes) != 0)
            return false;
    return true;
}

/* Whether the first runs of the sample keep their bounds when all that is carried is replaced beyond that
 * reach. */
static bool reads_within(et_search *search, et_buffer_set carried, int count, int reach, int filler)
{
    const et_regions runs = {search->sample.runs, count, search->size};
    const et_bounds *given = &search->given->bounds, *own = &search->sampled.bounds;
    et_guess *guess = et_guess_start(search, ET_MISTAKE_ZERO_INPUT, ET_COST_ALTERATION);
    ET_EACH_BUFFER (buffer, carried) {
        const et_image *lower = &given->lower.of[buffer], *upper = &given->upper.of[buffer];
        et_regions near = {.size = et_image_size(lower)};
        if (!et_regions_around(&runs, (et_size){reach, reach}, &search->sampled.rects, &near)) {
            search->status = ET_ERROR_MEMORY;
            return false;
        }
        guess->seen.lower.of[buffer] = cut_out(search, lower, &near, filler);
        guess->seen.upper.of[buffer] =
            upper->data == lower->data ? guess->seen.lower.of[buffer] : cut_out(search, upper, &near, filler);
    }
    const et_buffer buffer = search->buffer;
    return et_trial_run(search, &search->sampled, guess, &runs) &&
           agree_in(&own->lower.of[buffer], &given->lower.of[buffer], &runs) &&
           agree_in(&own->upper.of[buffer], &given->upper.of[buffer], &runs);
}

void et_search_find_reach(et_search *search)
{
    const et_buffer_set carried =
        search->given->plan.reads[search->pass] & ~et_images_present(&search->given->inputs.supplied);
    if (search->pass < ET_PASS_FIRST_DRAW || !carried)
        return;
    const et_sample *sample = &search->sample;
    for (int reach = LEAST_REACH; reach <= MOST_REACH && !search->reach; reach *= 2) {
        /* Where the surroundings of the runs are much of the frame, they hide how far one reads. */
        const double surroundings =
            (double)sample->probe_count * (ET_RUN_PIXELS + 2 * reach) * (1 + 2 * reach);
        if (4 * surroundings > et_search_pixels(search, NULL))
            return;
        if (reads_within(search, carried, sample->probe_count, reach, 0) &&
            reads_within(search, carried, sample->probe_count, reach, UINT8_MAX) &&
            reads_within(search, carried, sample->count, reach, 0))
            search->reach = reach;
    }
}
