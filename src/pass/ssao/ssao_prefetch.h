/* Fetches into the cache what the blocks further along a row will read. It lies far apart in memory, which
 * the CPU does not foresee. */
#ifndef ET_PASS_SSAO_PREFETCH_H
#define ET_PASS_SSAO_PREFETCH_H

#include "pass/ssao/ssao_taps.h"
#include "pass/ssao/ssao_windows.h"

enum {
    LINE_BYTES = 64,
    SURFACES_AHEAD = 2 * BLOCK_SIDE,
    TEXELS_AHEAD = 5 * BLOCK_SIDE,
    /* Rows above and below a block, which pay only if enough taps may read them. */
    ROWS_PER_TAP = 8,
    MOST_ROWS = 6 * BLOCK_SIDE
};

/* The empty assembly keeps GCC from dropping a function that does nothing else. */
ET_INLINE void prefetch_lines(const void *first, ptrdiff_t stride, int count)
{
    __asm__ volatile("");
    ET_UNROLL_4
    for (int i = 0; i < count; i++)
        __builtin_prefetch((const char *)first + i * stride, 0, 2);
}

/* The texels under an area of the target. */
ET_INLINE et_rect texels_over(const ssao_uniforms *uniforms, et_rect area)
{
    const et_size from = uniforms->sampler.target, to = uniforms->call->size;
    return (et_rect){area.x0 * to.width / from.width, area.y0 * to.height / from.height,
                     area.x1 * to.width / from.width, area.y1 * to.height / from.height};
}

ET_NOINLINE void prefetch_surfaces(const ssao_uniforms *uniforms, et_rect area)
{
    const et_rect next = texels_over(
        uniforms, (et_rect){area.x0 + SURFACES_AHEAD, area.y0, area.x1 + SURFACES_AHEAD, area.y1});
    const float height = (float)uniforms->sampler.target.height;
    for (et_buffer buffer = ET_BUFFER_POSITION; buffer <= ET_BUFFER_DEPTH; buffer++) {
        const et_image *image = et_call_image(uniforms->call, buffer);
        const int bytes = et_formats[image->format].bytes, first = next.x0 * bytes,
                  end = et_min(next.x1, image->width) * bytes;
        for (int y = area.y0; image->data && first < end && y < area.y1; y++) {
            const int row =
                et_min((int)(((float)y + 0.5f) / height * (float)image->height), image->height - 1);
            prefetch_lines((const char *)et_image_row(image, row) + first, LINE_BYTES,
                           et_divide_up(end - first, LINE_BYTES));
        }
    }
}

ET_INLINE void prefetch_windows(const window_table *table, et_rect texels)
{
    const int x = et_min(texels.x1 / CELL_SIDE, table->cells.width - 1) / table->stride,
              y = texels.y0 / CELL_SIDE;
    for (int level = 0; level < WINDOW_LEVELS; level++)
        for (int run = 0; run < table->pitch; run += table->pitch / table->stride)
            prefetch_lines(entry_row(table, level, y) + run + x,
                           table->pitch * (ptrdiff_t)sizeof(window_entry), texels.y1 / CELL_SIDE - y);
}

/* `windows` may be NULL. */
ET_NOINLINE void prefetch_texels(const tap_job *job, const window_table *windows, et_rect area, int taps)
{
    const bool blends_world = job->planes.sampler.blends_world;
    const lane_plane *z = blends_world ? job->planes.world : &job->planes.z;
    const int reach = et_min(MOST_ROWS, ROWS_PER_TAP * taps);
    const et_rect under = texels_over(&job->uniforms, area),
                  reached = rect_clipped((et_rect){under.x0 + TEXELS_AHEAD, under.y0 - reach,
                                                   under.x1 + TEXELS_AHEAD, under.y1 + reach},
                                         (et_rect){0, 0, z->width, z->height});
    const ptrdiff_t stride = z->pitch * (ptrdiff_t)sizeof(float);
    for (int x = reached.x0; x < reached.x1; x += LINE_BYTES / (int)sizeof(float)) {
        for (int i = 0; i < (blends_world ? 3 : 1); i++)
            prefetch_lines(z[i].lower + plane_index(z, x, reached.y0), stride, reached.y1 - reached.y0);
        if (ET_RANGE)
            prefetch_lines(z->upper + plane_index(z, x, reached.y0), stride, reached.y1 - reached.y0);
    }
    /* A line of windows lies over two blocks. */
    if (windows && area.x0 / BLOCK_SIDE % 2)
        prefetch_windows(windows, reached);
}

#endif
