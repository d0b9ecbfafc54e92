/* A table of the distance to the nearest surface in windows of the frame, for ssao_sieve.c.
 *
 * A cell is a square of 4x4 texels, and a window a square of 1, 2, 4, 8 or 16 cells a side. One starts at
 * every cell. A group's pixels (ssao_groups.h) lie `stride` cells apart. Each entry holds the windows of four
 * cells so far apart in a column, and a row's entries are sorted by their remainder of the stride, so that
 * one load fetches the windows of a whole group. Distances are in whole steps, rounded down, from 0 to
 * MAX_STEPS. */
#ifndef ET_PASS_SSAO_WINDOWS_H
#define ET_PASS_SSAO_WINDOWS_H

#include "pass/ssao/ssao_block.h"

enum {
    GROUP_SIDE = 4,
    WINDOW_LEVELS = 5,
    WIDEST_WINDOW = 1 << (WINDOW_LEVELS - 1),
    CELL_SIDE = 4,
    MAX_STEPS = INT16_MAX
};

typedef int16_t window_entry[GROUP_SIDE];

typedef struct window_table {
    int stride;    /* 1 or 2 */
    int padding;   /* the first cells repeat so often, so that a whole group fits before the frame */
    et_size cells; /* with the padding */
    float steps_per_unit;
    window_entry *entries; /* level after level */
    int pitch;

    /* What the entries are made from. */
    lane_plane cell_z;
    float *furthest; /* in each row of cells, up to the limit */
    float limit;
} window_table;

ET_INLINE vint whole_steps(const window_table *table, vfloat z)
{
    return vec_truncate(vec_clamp(z * -table->steps_per_unit, 0, MAX_STEPS));
}

/* Stores ET_LANES entries, from a vector for each of their four values. */
ET_INLINE void store_entries(window_entry *entries, const vint steps[GROUP_SIDE])
{
    vint zipped[2];
    vint_zip(steps[0] | steps[1] << 16, steps[2] | steps[3] << 16, zipped);
    vint_store(entries, zipped[0]);
    vint_store(entries + ET_LANES / 2, zipped[1]);
}

ET_INLINE window_entry *entry_row(const window_table *table, int level, int row)
{
    return table->entries + ((ptrdiff_t)level * table->cells.height + row) * table->pitch;
}

ET_INLINE vint entry_index(const window_table *table, vint level, vint x, vint y)
{
    const vint row = (level * table->cells.height + y) * table->pitch;
    return row + (table->stride == 1 ? x : (x >> 1) + (-(x & 1) & table->pitch / 2));
}

/* It is in the call's scratch memory. False if that ran out. */
bool ET_VARIANT(et_windows_make)(const ssao_uniforms *uniforms, window_table *table);

/* Takes in the BAND_ROWS rows of texels from `y` on. Every row must be given, and then the table finished. */
void ET_VARIANT(et_windows_take_band)(const window_table *table, const lane_plane *z, int y);
void ET_VARIANT(et_windows_finish)(window_table *table, et_context *context);

#endif
