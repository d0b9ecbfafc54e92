/* A block of pixels and a batch of taps, as the shortcuts of SSAO hand them on. Their origins are in the
 * mirrored view (ssao_space.h). */
#ifndef ET_PASS_SSAO_BLOCK_H
#define ET_PASS_SSAO_BLOCK_H

#include "lane/vec_lanes.h"
#include "pass/ssao/ssao_space.h"
#include "raster/quads_inl.h"

enum {
    /* The pixels that share one list of taps. */
    BLOCK_SIDE = 16,
    ROW_VECTORS = BLOCK_SIDE / ET_LANES,
    BLOCK_VECTORS = BLOCK_SIDE * ROW_VECTORS,
    BATCH_TAPS = 64,
    BAND_ROWS = 8 /* of texels, that are decoded together */
};

typedef struct block_vector {
    tap_origin origin;
    tap_totals totals;
} block_vector;

/* Its vectors are in the order of its pixels, until they are grouped. */
typedef struct pixel_block {
    block_vector vectors[BLOCK_VECTORS + 1]; /* the last is the pipeline's spare */
    unsigned surface_lanes[BLOCK_VECTORS];   /* those that may show a surface, and lie within the image */
} pixel_block;

/* The taps to take, in the kernel's order. */
typedef struct tap_list {
    int count;
    bool stays_inside; /* no tap comes near the edge, so the rule for those beyond it has no effect */
    uint16_t taps[ET_MAX_SSAO_SAMPLES];
} tap_list;

/* Some of a batch of taps, with the first in bit 0. */
typedef uint64_t tap_set;

ET_INLINE tap_set first_taps(int count)
{
    return count < BATCH_TAPS ? ((tap_set)1 << count) - 1 : ~(tap_set)0;
}

typedef struct tap_batch {
    int count;
    float offsets[3][BATCH_TAPS];     /* from the kernel */
    tap_set of_vector[BLOCK_VECTORS]; /* those that each vector takes */
} tap_batch;

#endif
