/* Sorts a block's pixels into groups, and bounds how a tap moves each group.
 *
 * A group is the 4x4 pixels of a block that lie a multiple of 4 apart. Under a tiled 4x4 noise they turn the
 * kernel alike, so a tap moves them all by about the same offset. */
#ifndef ET_PASS_SSAO_GROUPS_H
#define ET_PASS_SSAO_GROUPS_H

#include "pass/ssao/ssao_windows.h"

enum {
    GROUPS = GROUP_SIDE * GROUP_SIDE,
    GROUP_VECTORS = BLOCK_VECTORS / GROUPS,
    /* The groups of a row are made from every fourth row of pixels. */
    GROUP_ROW_VECTORS = GROUP_SIDE * GROUP_VECTORS
};

/* A quantity of each group's pixels lies within `spread` of `middle`. */
typedef struct group_range {
    _Alignas(vfloat) float middle[GROUPS];
    float spread[GROUPS];
} group_range;

typedef struct vrange {
    vfloat middle, spread;
} vrange;

ET_INLINE vrange range_at(const group_range *range, int group)
{
    return (vrange){vec_load(range->middle + group), vec_load(range->spread + group)};
}

/* A kernel offset k moves a pixel toward the eye by along_z . k, and across the cells of the window table by
 * along_screen . k, times the pixel's distance over the tap's. The ranges take in every rounding. */
typedef struct grouped_block {
    pixel_block pixels;   /* group after group */
    group_range place[2]; /* in cells, less the strides from the group's first pixel */
    group_range along_screen[2][3], along_z[3];
    group_range nearness; /* 1 / distance */
    _Alignas(vfloat) float nearest[GROUPS];
    float furthest[GROUPS];
    float least_bias[GROUPS];               /* NaN where nothing can be proved */
    window_entry steps[GROUPS][GROUP_SIDE]; /* each pixel's distance, rounded up */
} grouped_block;

/* Every value in the block's surface lanes must be finite and moderate. */
void ET_VARIANT(et_group_block)(const tap_space *space, const window_table *table, const pixel_block *block,
                                grouped_block *grouped);

/* Puts a value for each of the grouped pixels back in the block's order. */
void ET_VARIANT(et_ungroup)(lane values[BLOCK_VECTORS]);

#endif
