/* Samples of an image, as runs of pixels. */
#ifndef ET_CHECK_VERIFY_REGIONS_H
#define ET_CHECK_VERIFY_REGIONS_H

#include "check/verify/ranges.h"

#include <string.h>

/* The first pixel from x on, in a row of states, that is outside its range; or `end`. */
static inline int et_next_failure(const uint8_t *states, int x, int end)
{
    if (x < end && (states[x] & ET_PIXEL_OUTSIDE))
        return x;
    for (uint64_t word; x + 8 <= end; x += 8) {
        memcpy(&word, states + x, sizeof word);
        if (word & ET_PIXEL_OUTSIDE * UINT64_C(0x0101010101010101))
            break;
    }
    while (x < end && !(states[x] & ET_PIXEL_OUTSIDE))
        x++;
    return x;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): `x` is a name being declared */
#define ET_EACH_FAILURE(x, states, first, end)                                                               \
    for (int x = et_next_failure(states, first, end); x < (end); x = et_next_failure(states, x + 1, end))
/* NOLINTEND(bugprone-macro-parentheses) */

/* Up to `wanted` runs of a row's pixels, evenly spread over those in which `states` has a pixel outside its
 * range. Returns their count. */
int et_failing_runs(const et_image *states, int wanted, et_rect *runs);

enum {
    ET_RUN_PIXELS = 16
};

/* The run of that number, counting along the rows. */
et_rect et_run_at(et_size size, size_t number);

#endif
