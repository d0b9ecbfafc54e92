#include "pass/pass.h"
#include "pass/regions.h"

typedef struct tile_job {
    et_tiling tiling;
    et_tile_function *function;
    const void *shared;
    const et_rect *regions;
} tile_job;

static et_rect tile_within(et_rect bounds, int x, int y, et_size tile)
{
    return (et_rect){x, y, et_min(x + tile.width, bounds.x1), et_min(y + tile.height, bounds.y1)};
}

static void run_tile(void *shared, int task, int worker)
{
    const tile_job *job = shared;
    const et_size area = job->tiling.area, tile = job->tiling.tile;
    const int columns = et_divide_up(area.width, tile.width);
    const et_rect whole = {0, 0, area.width, area.height};
    job->function(job->shared,
                  tile_within(whole, task % columns * tile.width, task / columns * tile.height, tile),
                  worker);
}

static void run_region(void *shared, int task, int worker)
{
    const tile_job *job = shared;
    const et_rect region = job->regions[task];
    const et_size tile = job->tiling.tile;
    for (int y = region.y0; y < region.y1; y += tile.height)
        for (int x = region.x0; x < region.x1; x += tile.width)
            job->function(job->shared, tile_within(region, x, y, tile), worker);
}

void et_for_each_tile(et_context *context, et_tiling tiling, et_tile_function *function, const void *shared)
{
    tile_job job = {tiling, function, shared, NULL};
    const int count = et_divide_up(tiling.area.width, tiling.tile.width) *
                      et_divide_up(tiling.area.height, tiling.tile.height);
    et_parallel(context, count, tiling.nanoseconds_a_pixel * tiling.area.width * tiling.area.height, run_tile,
                &job);
}

void et_for_each_output_tile(const et_pass_call *call, et_tiling tiling, et_tile_function *function,
                             const void *shared)
{
    if (!call->regions) {
        et_for_each_tile(call->context, tiling, function, shared);
        return;
    }
    tile_job job = {tiling, function, shared, call->regions};
    const double pixels = et_regions_area(&(et_regions){call->regions, call->region_count, tiling.area});
    et_parallel(call->context, call->region_count, tiling.nanoseconds_a_pixel * pixels, run_region, &job);
}
