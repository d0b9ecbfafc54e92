/* The survey: a small part of a large frame. It refutes most guesses that a sample let through, and stands
 * for the whole where a guess is only a step toward another. */
#include "check/diagnose/search.h"

#include <math.h>

enum {
    PATCH_WIDTH = 64,
    PATCH_HEIGHT = 8,
    PATCHES = ET_MAX_SAMPLE_RUNS,
    LEAST_PATCHES = 8 * PATCHES /* in the frame; a survey of a smaller one would save too little */
};

static et_rect patch_at(et_size size, int number)
{
    const int columns = et_divide_up(size.width, PATCH_WIDTH);
    const int x = number % columns * PATCH_WIDTH, y = number / columns * PATCH_HEIGHT;
    return (et_rect){x, y, et_min(x + PATCH_WIDTH, size.width), et_min(y + PATCH_HEIGHT, size.height)};
}

static bool fails_in(const et_search *search, et_rect patch)
{
    ET_EACH_BUFFER (buffer, search->failed)
        for (int y = patch.y0; y < patch.y1; y++)
            if (et_next_failure(et_image_row(&search->results[buffer].states, y), patch.x0, patch.x1) <
                patch.x1)
                return true;
    return false;
}

/* Takes one patch from each stretch of a list, at a place that follows no period of the frame. */
static void take_evenly(et_survey *survey, const int *patches, int count, int wanted)
{
    for (int i = 0; i < wanted; i++) {
        const int first = (int)((int64_t)i * count / wanted), end = (int)((int64_t)(i + 1) * count / wanted);
        const int place = first + (int)(fmod(i * ET_GOLDEN_RATIO, 1) * (end - first));
        survey->patches[survey->regions.count++] = patch_at(survey->regions.size, patches[place]);
    }
}

/* Patches that fail get at least their share, so a guess tends to look better than on the whole, and not
 * worse.
 */
void et_survey_lay_out(et_search *search)
{
    et_survey *survey = &search->survey;
    const et_size size = search->size;
    survey->regions = (et_regions){survey->patches, 0, size};
    const int count = et_divide_up(size.width, PATCH_WIDTH) * et_divide_up(size.height, PATCH_HEIGHT);
    int *sorted = count < LEAST_PATCHES
                      ? NULL
                      : et_pool_allocate(search, &search->kept, (size_t)count * sizeof *sorted);
    if (!sorted)
        return;
    int failing = 0;
    for (int number = 0; number < count; number++)
        sorted[fails_in(search, patch_at(size, number)) ? failing++ : count - 1 - (number - failing)] =
            number;
    const int wanted = et_max(et_min(failing, PATCHES / 2), (int)ceil((double)PATCHES * failing / count));
    take_evenly(survey, sorted, failing, wanted);
    take_evenly(survey, sorted + failing, count - failing, PATCHES - wanted);
}
