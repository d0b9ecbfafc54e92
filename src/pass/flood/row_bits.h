/* A bit for each pixel of a row, in words. */
#ifndef ET_PASS_FLOOD_ROW_BITS_H
#define ET_PASS_FLOOD_ROW_BITS_H

#include "pass/flood/flood_inl.h"

enum {
    MAX_ROW_WORDS = ET_MAX_SIDE / WORD_BITS
};

ET_INLINE int row_words(int width)
{
    return et_divide_up(width, WORD_BITS);
}

/* Those of the vector at `x`. */
ET_INLINE unsigned vector_bits(const uint64_t *bits, int x)
{
    return (unsigned)(bits[(unsigned)x / WORD_BITS] >> (unsigned)x % WORD_BITS) & ET_ALL_LANES;
}

ET_INLINE void bits_clear_past(uint64_t *bits, int width)
{
    bits[(width - 1) / WORD_BITS] &= UINT64_MAX >> -(unsigned)width % WORD_BITS;
}

ET_INLINE void bits_set(uint64_t *bits, int first, int end)
{
    for (int x = first; x < end; x = (x | (WORD_BITS - 1)) + 1)
        bits[x / WORD_BITS] |= UINT64_MAX >> (WORD_BITS - et_min(end - x, WORD_BITS)) << x % WORD_BITS;
}

/* Sets each bit that is `step` from one that is set, where a tap past the row's end is clamped to it. */
ET_INLINE void bits_spread(uint64_t *bits, int width, int step)
{
    step = et_min(step, width);
    const int words = row_words(width), apart = step / WORD_BITS, shift = step % WORD_BITS;
    uint64_t padded[3 * MAX_ROW_WORDS + 2], *const held = padded + apart + 1;
    for (int i = 0; i <= apart; i++)
        padded[i] = held[words + i] = 0;
    memcpy(held, bits, (size_t)words * sizeof *bits);
    for (int i = 0; i < words; i++) /* in two shifts, as one of 64 is undefined */
        bits[i] |= held[i - apart] << shift | held[i - apart - 1] >> 1 >> (WORD_BITS - 1 - shift) |
                   held[i + apart] >> shift | held[i + apart + 1] << 1 << (WORD_BITS - 1 - shift);
    if (held[0] & 1)
        bits_set(bits, 0, step);
    if (held[words - 1] >> (width - 1) % WORD_BITS & 1)
        bits_set(bits, width - step, width);
    bits_clear_past(bits, width);
}

/* Lists the x of each vector that has a bit which `except` lacks, and returns their count. */
ET_INLINE int vectors_list(const uint64_t *bits, const uint64_t *except, int width, uint16_t *list)
{
    int count = 0;
    for (int word = 0; word < row_words(width); word++) {
        const uint64_t chosen = bits[word] & ~except[word];
        if (!chosen)
            continue;
        ET_UNROLL
        for (int bit = 0; bit < WORD_BITS; bit += ET_LANES) {
            list[count] = (uint16_t)(word * WORD_BITS + bit);
            count += (chosen >> bit & ET_ALL_LANES) != 0;
        }
    }
    return count;
}

#endif
