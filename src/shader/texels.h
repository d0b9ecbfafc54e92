/* Reading and writing the texels of a shader's images, as the machine's registers hold them: a float format's
 * as floats, and an integer format's as the bits of integers. */
#ifndef ET_SHADER_TEXELS_H
#define ET_SHADER_TEXELS_H

#include "sample/sampler.h"
#include "shader/machine.h"

enum {
    ALL_CHANNELS = 0xf
};

/* Reads the channels whose bits are set, at coordinates within the image. */
void ET_VARIANT(et_read_texels)(const et_slot *slot, vint x, vint y, unsigned channels, lane texel[4]);
/* The same for up to ET_MAX_FRAGMENT_BATCH lanes, into the channels that are not NULL. In texels_fast.c. */
void ET_VARIANT(et_read_batch)(const et_slot *slot, const vint *x, const vint *y, int vectors,
                               lane *const channels[4]);
void ET_VARIANT(et_write_texels)(const et_slot *slot, lane_place at, const lane texel[4]);
/* Writes the lanes whose bits are set, each at its own coordinates within the image. */
void ET_VARIANT(et_scatter_texels)(const et_slot *slot, vint x, vint y, unsigned lanes, const lane texel[4]);
/* Gives a target what it held before a draw: `over`, or if that has no data, undefined values. `pixels`
 * may be empty. */
void ET_VARIANT(et_restore_texels)(const et_slot *target, const et_slot *over, et_rect pixels);

ET_INLINE bool lie_side_by_side(vint x, vint y)
{
    return mask_all(vint_equal((x - vint_ramp() - x[0]) | (y - y[0]), vint_splat(0)));
}

/* The words that hold those channels. */
ET_INLINE vwords words_gather(const et_image *image, const et_format_info *format, vint x, vint y,
                              unsigned channels)
{
    const int bytes = format->bytes;
    if (ET_LANES > 1 && lie_side_by_side(x, y))
        return words_load(pixel_address(image, x[0], y[0], bytes), bytes, ET_LANES);
    vwords words = {{{0}}};
    const bool is_in_words = bytes % 4 == 0 &&
                             (((uintptr_t)image->data | (uintptr_t)image->stride) & 3) == 0 &&
                             (size_t)(image->stride + (1 << 18)) <= 1 << 19;
    if (!is_in_words) {
        char packed[ET_PIXELS_BYTES];
        ET_UNROLL
        for (int i = 0; i < ET_LANES; i++)
            if (bytes == 1)
                words.word[0][i] = *(const uint8_t *)pixel_address(image, x[i], y[i], 1);
            else
                memcpy(packed + (ptrdiff_t)i * bytes, pixel_address(image, x[i], y[i], bytes), (size_t)bytes);
        return bytes == 1 ? words : words_load(packed, bytes, ET_LANES);
    }
    const vint index = y * (int32_t)(image->stride / 4) + x * (bytes / 4);
    ET_UNROLL
    for (int word = 0; word < 4; word++) {
        unsigned within = 0;
        ET_UNROLL
        for (int c = 0; c < 4; c++)
            within |= c < format->channels && format->offset[c] / 32 == word ? 1U << c : 0;
        if (channels & within)
            words.word[word] = (vint)vec_gather((const float *)image->data + word, index);
    }
    return words;
}

/* A range of unsigned integers is kept only while it is one of signed integers too. */
ET_INLINE lane integer_channel(const et_format_info *format, int channel, const vwords *lower,
                               const vwords *upper)
{
    if (format->bits[channel] < 32)
        return lane_between((vfloat)channel_code(format, channel, lower),
                            (vfloat)channel_code(format, channel, upper));
    const vint from = lower->word[channel], to = upper->word[channel];
    return choose(vint_less(to, from), undefined_value(false), lane_between((vfloat)from, (vfloat)to));
}

ET_INLINE lane float_channel(const et_slot *slot, et_format id, int channel, const vwords *lower,
                             __attribute__((unused)) const vwords *upper)
{
    const vfloat value = channel_decode(&et_formats[id], channel, lower, slot->conversion.unorm);
#if ET_RANGE
    const lane range = channel_range(
        id, channel, value,
        slot_has_bounds(slot) ? channel_decode(&et_formats[id], channel, upper, slot->conversion.unorm)
                              : value);
    return et_formats[id].bits[channel] == 32 ? range_flushed_or_kept(range) : range;
#else
    return lane_exact(value);
#endif
}

ET_INLINE lane channel_of(et_format id, const et_slot *slot, int channel, const vwords *lower,
                          const vwords *upper)
{
    const et_format_info *format = &et_formats[id];
    if (channel >= format->channels)
        return et_holds_integers(format) ? lane_exact((vfloat)vint_splat(channel == 3))
                                         : lane_const(channel == 3 ? 1.0f : 0.0f);
    return et_holds_integers(format) ? integer_channel(format, channel, lower, upper)
                                     : float_channel(slot, id, channel, lower, upper);
}

/* With a constant format this compiles to that format's few instructions. */
ET_INLINE void read_texels_as(et_format id, const et_slot *slot, vint x, vint y, unsigned channels,
                              lane texel[4])
{
    const et_format_info *format = &et_formats[id];
    const vwords lower = words_gather(&slot->image, format, x, y, channels),
                 upper = slot_has_bounds(slot) ? words_gather(&slot->upper, format, x, y, channels) : lower;
    ET_UNROLL
    for (int c = 0; c < 4; c++)
        if (channels >> c & 1)
            texel[c] = channel_of(id, slot, c, &lower, &upper);
}

#endif
