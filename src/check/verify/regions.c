#include "check/verify/regions.h"

et_rect et_run_at(et_size size, size_t number)
{
    const size_t runs_a_row = (size_t)et_divide_up(size.width, ET_RUN_PIXELS);
    const int x = (int)(number % runs_a_row) * ET_RUN_PIXELS, y = (int)(number / runs_a_row);
    return (et_rect){x, y, et_min(x + ET_RUN_PIXELS, size.width), y + 1};
}

static bool has_failure(const uint8_t *states, int count)
{
    return et_next_failure(states, 0, count) < count;
}

int et_failing_runs(const et_image *states, int wanted, et_rect *runs)
{
    size_t total = 0;
    int count = 0;
    for (int picks = 0; picks < 2; picks++) {
        size_t seen = 0;
        for (int y = 0; y < states->height; y++)
            for (int x = 0; x < states->width; x += ET_RUN_PIXELS) {
                const int end = et_min(x + ET_RUN_PIXELS, states->width);
                if (!has_failure((const uint8_t *)et_image_row(states, y) + x, end - x))
                    continue;
                if (total && ((seen + 1) * (size_t)wanted + total / 2) / total !=
                                 (seen * (size_t)wanted + total / 2) / total)
                    runs[count++] = (et_rect){x, y, end, y + 1};
                seen++;
            }
        total = seen;
    }
    return count;
}
