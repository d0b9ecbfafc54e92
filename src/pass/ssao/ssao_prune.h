/* Finds, for a block of pixels, the taps that may be hidden at any of them. ssao_prune.c has the proof. */
#ifndef ET_PASS_SSAO_PRUNE_H
#define ET_PASS_SSAO_PRUNE_H

#include "pass/ssao/ssao_block.h"

typedef struct pruner pruner;

/* The space must have perspective. In the call's scratch memory, or NULL if that ran out. */
const pruner *ET_VARIANT(et_pruner_make)(const ssao_uniforms *uniforms, const tap_space *space);

/* Takes in the BAND_ROWS rows of texels from `y` on. Every row must be given before any taps are listed. */
void ET_VARIANT(et_pruner_take_band)(const pruner *prune, const lane_plane *z, int y);

/* Every value in the block's surface lanes must be finite and moderate. */
void ET_VARIANT(et_pruner_list_taps)(const pruner *prune, const pixel_block *block, tap_list *list);

#endif
