/* A shortcut for gathers. The lanes of a vector mostly read words that lie close together, as in a small
 * table or a tile of shared memory. Two loads and a permutation then cost a fraction of a gather. */
#ifndef ET_SHADER_WINDOW_H
#define ET_SHADER_WINDOW_H

#include "lane/vec.h"

enum {
    WINDOW = 2 * ET_LANES
};

/* Whether every index is one of the WINDOW from `start` on. Narrow variants have no permutation that pays. */
ET_INLINE bool lie_in_window(vint index, int32_t start)
{
    return ET_LANES >= 8 && mask_all(vint_equal((index - start) & -WINDOW, vint_splat(0)));
}

/* The words at those indices. It may read all of the window from `start`. */
ET_INLINE vfloat gather_near(const void *words, vint index, int32_t start)
{
    const float *window = (const float *)words + start;
    return lie_in_window(index, start)
               ? (vfloat)vint_pick(vint_load(window), vint_load(window + ET_LANES), index - start)
               : vec_gather(words, index);
}

#endif
