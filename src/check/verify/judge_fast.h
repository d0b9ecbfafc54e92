/* The shortcut of judge.c. Over most of a line's buffer, and any background, a value equals both its bounds.
 * Such a pixel is decided and legal, and adds nothing to a tally, so runs of them are compared as bytes. */
#ifndef ET_CHECK_VERIFY_JUDGE_FAST_H
#define ET_CHECK_VERIFY_JUDGE_FAST_H

#include "check/verify/judge.h"
#include "pass/kernel.h"

/* Equal NaNs are no such pixels, and only whole floats are compared as numbers here. */
ET_INLINE bool skips_decided(const et_format_info *format)
{
    return !ET_FIRST_VARIANT && format->bytes % 3 != 0 &&
           (format->kind != ET_KIND_FLOAT || format->bits[0] == 32);
}

/* The first column from `at` on that starts a vector of bytes in which the images differ, or that has no room
 * for one before `end`. */
ET_INLINE int end_of_decided(const et_judging *judging, const et_format_info *format, lane_place at, int end)
{
    const int bytes = format->bytes, vectors = et_divide_up(bytes, 4), step = et_max(4 / bytes, 1) * ET_LANES;
    const char *actual = et_image_row(&judging->actual, at.y), *lower = et_image_row(&judging->lower, at.y),
               *upper = et_image_row(&judging->upper, at.y);
    const ptrdiff_t ahead = at.y + 1 < judging->actual.height;
    for (; at.x + step <= end; at.x += step)
        for (int i = 0; i < vectors; i++) {
            const size_t offset = (size_t)at.x * (size_t)bytes + (size_t)i * sizeof(vint);
            __builtin_prefetch(actual + ahead * judging->actual.stride + offset, 0, 2);
            __builtin_prefetch(lower + ahead * judging->lower.stride + offset, 0, 2);
            __builtin_prefetch(upper + ahead * judging->upper.stride + offset, 0, 2);
            const vint value = vint_load(actual + offset);
            const vint differing = (value ^ vint_load(lower + offset)) | (value ^ vint_load(upper + offset));
            vmask is_decided = vint_equal(differing, vint_splat(0));
            if (format->kind == ET_KIND_FLOAT)
                is_decided = mask_and(is_decided, vec_is_number((vfloat)value));
            if (!mask_all(is_decided))
                return at.x;
        }
    return at.x;
}

/* The same for a wrong answer, which is no evidence where it equals both bounds, and vague only if the pixel
 * is loose. It looks a short way ahead, since a loose pixel makes it start again. */
ET_INLINE int end_of_silent(const et_judging *judging, const et_format_info *format, lane_place at, int end)
{
    end = end_of_decided(judging, format, at, et_min(end, at.x + 16 * ET_LANES));
    for (; at.x < end; at.x += ET_LANES) {
        const vint states = vint_load_u8(pixel_address(&judging->states, at.x, at.y, 1));
        if (mask_any(vint_less(vint_splat(0), states & ET_PIXEL_LOOSE)))
            break;
    }
    return at.x;
}

#endif
