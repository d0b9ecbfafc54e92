#include "pass/ssao/ssao_windows.h"

enum {
    VECTOR_ENTRIES = sizeof(vint) / sizeof(window_entry),
    /* Beyond so many radii, a step would be too coarse to tell a tap from its pixel. */
    MOST_RADII = 2048
};

typedef int16_t vsteps __attribute__((vector_size(sizeof(vint))));

bool ET_VARIANT(et_windows_make)(const ssao_uniforms *uniforms, window_table *table)
{
    const et_pass_call *call = uniforms->call;
    const int stride = 2 * call->size.width > 3 * uniforms->sampler.target.width ? 2 : 1;
    const int padding = (GROUP_SIDE - 1) * stride, rows = et_divide_up(call->size.height, CELL_SIDE);
    const et_size cells = {padding + et_divide_up(call->size.width, CELL_SIDE), padding + rows};
    const int pitch = stride * plane_pitch(et_divide_up(cells.width, stride) + ET_MAX_LANES);
    float *z = et_scratch(call->context, (size_t)(pitch + 1) * (size_t)rows * sizeof *z);
    window_entry *entries =
        et_scratch(call->context, (size_t)pitch * (size_t)cells.height * WINDOW_LEVELS * sizeof *entries);
    if (!z || !entries)
        return false;
    *table = (window_table){.stride = stride,
                            .padding = padding,
                            .cells = cells,
                            .entries = entries,
                            .pitch = pitch,
                            .cell_z = {z, z, cells.width, rows, pitch},
                            .furthest = z + (ptrdiff_t)pitch * rows,
                            .limit = call->settings->ssao.radius * MOST_RADII};
    return true;
}

/* The nearest z in each of a vector of cells. NaN hides nothing. */
ET_INLINE vfloat nearest_in_cells(const lane_plane *z, int x, int y)
{
    const vfloat nothing = vec_splat(-INFINITY);
    vfloat nearest[CELL_SIDE];
    ET_UNROLL
    for (int i = 0; i < CELL_SIDE; i++, x += ET_LANES) {
        vfloat column = nothing;
        ET_UNROLL
        for (int row = 0; row < CELL_SIDE; row++)
            if (x < z->width)
                column = vec_max(lane_upper(plane_load(z, x, et_min(y + row, z->height - 1))), column);
        nearest[i] = vec_select(mask_first(z->width - x), column, nothing);
    }
    return vec_greatest_of_each(nearest, CELL_SIDE);
}

void ET_VARIANT(et_windows_take_band)(const window_table *table, const lane_plane *z, int y)
{
    const int padding = table->padding, width = table->cells.width;
    for (int row = y / CELL_SIDE; row < et_min((y + BAND_ROWS) / CELL_SIDE, table->cell_z.height); row++) {
        float *cells = table->cell_z.upper + plane_index(&table->cell_z, 0, row);
        vfloat furthest = vec_splat(0);
        for (int cell = padding; cell < width; cell += ET_LANES) {
            const vfloat nearest = nearest_in_cells(z, (cell - padding) * CELL_SIDE, row * CELL_SIDE);
            vec_store(cells + cell, nearest);
            furthest = vec_select(vec_less(-nearest, vec_splat(table->limit)), vec_max(-nearest, furthest),
                                  furthest);
        }
        table->furthest[row] = vec_greatest(furthest);
        for (int cell = 0; cell < padding; cell++)
            cells[cell] = cells[padding];
        for (int cell = width; cell < table->pitch; cell++)
            cells[cell] = cells[width - 1];
    }
}

/* The z of the cells under a vector of a row's entries. */
ET_INLINE vfloat cells_under(const window_table *table, int entry, int y)
{
    const float *cells =
        table->cell_z.upper +
        plane_index(&table->cell_z, 0, et_clamp(y - table->padding, 0, table->cell_z.height - 1));
    if (table->stride == 1)
        return vec_load(cells + entry);
    const bool is_odd = 2 * entry >= table->pitch;
    cells += 2 * entry - is_odd * table->pitch;
    const vint first = vint_load(cells), second = vint_load(cells + ET_LANES);
    return (vfloat)(is_odd ? vint_odd(first, second) : vint_even(first, second));
}

static void count_steps(const void *shared, et_rect band, __attribute__((unused)) int worker)
{
    const window_table table = *(const window_table *)shared;
    for (int y = band.y0; y < band.y1; y++)
        for (int x = 0; x < table.pitch; x += ET_LANES) {
            vint steps[GROUP_SIDE];
            ET_UNROLL
            for (int i = 0; i < GROUP_SIDE; i++)
                steps[i] = whole_steps(&table, cells_under(&table, x, y + i * table.stride));
            store_entries(entry_row(&table, 0, y) + x, steps);
        }
}

ET_INLINE vsteps nearer(vsteps a, vsteps b)
{
    return b ^ ((a ^ b) & (a < b));
}

typedef struct level_job {
    const window_table *table;
    int level;
} level_job;

/* A window is four of the level before. Each run of a row's entries ends in more than a vector of its last
 * cell. */
static void widen_windows(const void *shared, et_rect band, __attribute__((unused)) int worker)
{
    const level_job *job = shared;
    const window_table *table = job->table;
    const int half = 1 << (job->level - 1), stride = table->stride, run = table->pitch / stride;
    for (int y = band.y0; y < band.y1; y++) {
        window_entry *first = entry_row(table, job->level - 1, y),
                     *second = entry_row(table, job->level - 1, et_min(y + half, table->cells.height - 1)),
                     *row = entry_row(table, job->level, y);
        for (int remainder = 0; remainder < stride; remainder++) {
            const int start = remainder * run, start_beside = (remainder + half) % stride * run,
                      further = (remainder + half) / stride;
            for (int i = 0; i < run; i += VECTOR_ENTRIES) {
                const int x = start + i, beside = start_beside + et_min(i + further, run - VECTOR_ENTRIES);
                vint_store(
                    row + x,
                    (vint)nearer(nearer((vsteps)vint_load(first + x), (vsteps)vint_load(first + beside)),
                                 nearer((vsteps)vint_load(second + x), (vsteps)vint_load(second + beside))));
            }
        }
    }
}

void ET_VARIANT(et_windows_finish)(window_table *table, et_context *context)
{
    float furthest = 0x1p-20f;
    for (int row = 0; row < table->cell_z.height; row++)
        furthest = fmaxf(furthest, table->furthest[row]);
    /* The spare steps are for the far side of the furthest cells, and the taps behind it. */
    table->steps_per_unit = 0.75f * MAX_STEPS / furthest;
    const et_tiling bands = {table->cells, {ET_MAX_SIDE, 16}, 0.3};
    et_for_each_tile(context, bands, count_steps, table);
    for (int level = 1; level < WINDOW_LEVELS; level++)
        et_for_each_tile(context, bands, widen_windows, &(level_job){table, level});
}
