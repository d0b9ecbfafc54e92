/* The parts of an output that are needed, and those of an input that they read. */
#ifndef ET_PASS_REGIONS_H
#define ET_PASS_REGIONS_H

#include "base/memory.h"
#include "base/rect.h"

/* Parts of an image of some size. They do not overlap. */
typedef struct et_regions {
    const et_rect *rects;
    int count;
    et_size size;
} et_regions;

/* Fills `around`, whose size is set, with regions that cover `regions` scaled to that size and grown by
 * `margin` pixels along each axis, wrapping at the edges. They live in `memory`. False if memory ran out. */
bool et_regions_around(const et_regions *regions, et_size margin, et_block *memory, et_regions *around);

double et_regions_area(const et_regions *regions);

#endif
