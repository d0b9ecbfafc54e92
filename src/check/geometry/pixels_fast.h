/* A shortcut of pixels.c. A normal half is a float whose last 13 bits are clear, and the next halves are a
 * fixed count of floats away, also across a power of two. So the outputs that may be stored as it are found
 * by adding to its bits. */
#ifndef ET_CHECK_GEOMETRY_PIXELS_FAST_H
#define ET_CHECK_GEOMETRY_PIXELS_FAST_H

#include "sample/target.h"

/* Not the least or the greatest, which have no such neighbour on one side. */
ET_INLINE bool halves_are_inner(vfloat value)
{
    const vfloat magnitude = vec_abs(value);
    return mask_all(mask_and(vec_less(vec_splat(SMALL_FLOAT_MIN), magnitude),
                             vec_less(magnitude, vec_splat(small_float_largest(16)))));
}

/* From so many floats toward zero to so many away from it. */
ET_INLINE lane floats_around(vfloat value, int toward, int away)
{
    const vfloat nearer = adjacent_float(value, -toward), farther = adjacent_float(value, away);
    return (lane){vec_min(nearer, farther), vec_max(nearer, farther)};
}

/* As small_float_stored_from. */
ET_INLINE stored_value inner_halves_stored_from(vfloat value, const et_allowance *allowance)
{
    const int step = BITS_BEYOND_HALF + 1;
    return (stored_value){floats_around(value, allowance->rounds_away ? step - 1 : step / 2, step - 1),
                          floats_around(value, 0, allowance->rounds_away ? 0 : step / 2 - 1)};
}

#endif
