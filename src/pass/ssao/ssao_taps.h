/* Takes a batch of taps for a block of pixels. */
#ifndef ET_PASS_SSAO_TAPS_H
#define ET_PASS_SSAO_TAPS_H

#include "pass/ssao/ssao_planes.h"

typedef struct tap_job {
    ssao_uniforms uniforms;
    et_matrix projection; /* from the mirrored view */
    z_planes planes;
} tap_job;

/* Adds to each vector's totals. `is_centred` says that the projection
 * is, and that every value is moderate. */
void ET_VARIANT(et_sum_taps)(const tap_job *job, pixel_block *block, const tap_batch *batch,
                             bool stays_inside, bool is_centred);

#endif
