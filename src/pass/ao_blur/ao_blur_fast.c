/* Each tile decodes the texels that it reads once, into a window of floats, and sums several rows side by
 * side. Every pixel still adds the formula's terms in the formula's order, so no bit changes. */
#include "pass/ao_blur/ao_blur_formula.h"

enum {
    TILE_WIDTH = 256,
    TILE_HEIGHT = 16,
    STRIP_ROWS = 4 /* summed together, since each sum is a chain of dependent additions */
};

typedef struct ao_blur_job {
    const ao_blur_draw *draw;
    et_size window; /* of the texels that one tile reads */
    void *windows;  /* one for each worker */
} ao_blur_job;

ET_INLINE void blur_strip(const et_slot *target, et_format usual, const lane_plane *window, et_rect tile,
                          lane_place at, et_size taps)
{
    const int x = at.x - tile.x0, y = at.y - tile.y0;
    lane_sum sums[STRIP_ROWS];
    ET_UNROLL
    for (int row = 0; row < STRIP_ROWS; row++)
        sums[row] = lane_sum_start(plane_load(window, x, y + row));
    ET_UNROLL_4
    for (int dx = 0; dx < taps.width; dx++) {
        ET_UNROLL_4
        for (int dy = dx == 0; dy < taps.height; dy++) {
            ET_UNROLL
            for (int row = 0; row < STRIP_ROWS; row++)
                sums[row] = lane_sum_add(sums[row], plane_load(window, x + dx, y + row + dy));
        }
    }

    const float count = (float)(taps.width * taps.height);
    ET_UNROLL
    for (int row = 0; row < STRIP_ROWS; row++, at.y++) {
        if (at.y >= tile.y1)
            break;
        const lane mean = lane_div_by_constant(lane_sum_total(sums[row]), count);
        lane_store_one(target, usual, at, mean);
    }
}

ET_INLINE void blur_strips(const et_slot *target, et_format usual, lane_plane window, et_rect tile,
                           et_size taps)
{
    const et_slot copy = *target; /* which the stores cannot alias */
    for (int y = tile.y0; y < tile.y1; y += STRIP_ROWS)
        for (int x = tile.x0; x < tile.x1; x += ET_LANES)
            blur_strip(&copy, usual, &window, tile, (lane_place){x, y, et_min(ET_LANES, tile.x1 - x)}, taps);
}

/* After r8, the commonest format of occlusion. */
ET_INLINE bool holds_halves(const et_slot *slot)
{
    return !ET_RANGE && ET_LANES >= 8 && slot->image.format == ET_FORMAT_R16F;
}

static void blur_tile(const void *shared, et_rect tile, int worker)
{
    const ao_blur_job *job = shared;
    const et_size taps = job->draw->taps;
    const et_slot ao = *job->draw->source, *target = job->draw->target;
    const lane_plane window = plane_among(job->windows, worker, job->window.width, job->window.height);
    const int x0 = tile.x0 - taps.width / 2, y0 = tile.y0 - taps.height / 2;
    const int columns = et_divide_up(tile.x1 - tile.x0, ET_LANES) * ET_LANES + taps.width - 1;
    const int rows = et_divide_up(tile.y1 - tile.y0, STRIP_ROWS) * STRIP_ROWS + taps.height - 1;
    const et_rect texels = {x0, y0, x0 + columns, y0 + rows};
    const et_wrap wrap = job->draw->call->settings->ao_blur.wrap;
    if (holds_halves(&ao))
        window_fill(&window, 0, 1, &ao, ET_FORMAT_R16F, texels, wrap);
    else
        window_fill(&window, 0, 1, &ao, ET_FORMAT_R8, texels, wrap);

    if (taps.width == 4 && taps.height == 4) /* with constants the loops unroll, and rows share their loads */
        blur_strips(target, ET_FORMAT_R8, window, tile, (et_size){4, 4});
    else if (holds_halves(target))
        blur_strips(target, ET_FORMAT_R16F, window, tile, taps);
    else
        blur_strips(target, ET_FORMAT_R8, window, tile, taps);
}

ET_SHORTCUT(et_ao_blur_fast, const ao_blur_draw *draw)
{
    const et_pass_call *call = draw->call;
    const et_size taps = draw->taps;
    ao_blur_job job = {draw, {TILE_WIDTH + taps.width - 1, TILE_HEIGHT + taps.height - 1}, NULL};
    job.windows = et_scratch(
        call->context, planes_bytes(et_context_threads(call->context), job.window.width, job.window.height));
    if (!job.windows)
        return ET_SHORTCUT_OUT_OF_MEMORY;
    const et_tiling tiling = {
        et_image_size(&draw->target->image), {TILE_WIDTH, TILE_HEIGHT}, 0.015 * taps.width * taps.height};
    et_for_each_output_tile(call, tiling, blur_tile, &job);
    return ET_SHORTCUT_TAKEN;
}
