#include "shader/texels.h"

#include "sample/target.h"

void ET_VARIANT(et_read_texels)(const et_slot *slot, vint x, vint y, unsigned channels, lane texel[4])
{
    switch (ET_LANES >= 8 ? slot->image.format : ET_FORMAT_NONE) {
#define CASE(format)                                                                                         \
    case format:                                                                                             \
        read_texels_as(format, slot, x, y, channels, texel);                                                 \
        break;
        ET_COMMON_FORMATS(CASE)
#undef CASE
    default:
        read_texels_as(slot->image.format, slot, x, y, channels, texel);
    }
}

/* One bound of a channel. A value that the format cannot hold is clamped here, as in Direct3D; Vulkan leaves
 * what is stored undefined. */
ET_INLINE vint integer_code(const et_format_info *format, int channel, lane value, bool is_upper)
{
    const int bits = format->bits[channel];
    const bool is_signed = format->kind != ET_KIND_UINT;
    const uint32_t ones = UINT32_MAX >> (32 - bits);
    const int32_t most = (int32_t)(ones >> is_signed), least = is_signed ? -most - 1 : 0;
    const vint from = (vint)lane_lower(value), to = (vint)lane_upper(value);
    const vint negative = vint_select(vint_less(from, vint_splat(0)), vint_splat(most), from);
    const vint held = bits == 32 ? from : vint_clamp(is_signed ? from : negative, least, most);
    const vmask fits = bits < 32 ? mask_and(vint_equal(held, from), mask_not(vint_less(vint_splat(most), to)))
                                 : vint_less(vint_splat(-1), is_signed ? vint_splat(0) : from ^ to);
    return (ET_RANGE ? vint_select(fits, is_upper ? to : from, vint_splat(is_upper ? most : least)) : held) &
           (int32_t)ones;
}

static void write_integers(const et_slot *slot, lane_place at, const lane texel[4])
{
    const et_format_info *format = &et_formats[slot->image.format];
    for (int is_upper = 0; is_upper <= ET_RANGE; is_upper++) {
        vwords words = {{{0}}};
        for (int c = 0; c < format->channels; c++)
            words_insert(&words, format, c, integer_code(format, c, texel[c], is_upper));
        words_store(pixel_address(is_upper ? &slot->upper : &slot->image, at.x, at.y, format->bytes),
                    format->bytes, at.count, words);
    }
}

void ET_VARIANT(et_write_texels)(const et_slot *slot, lane_place at, const lane texel[4])
{
    if (et_holds_integers(&et_formats[slot->image.format]))
        write_integers(slot, at, texel);
    else
        lane_store(slot, ET_FORMAT_RGBA8, at, (lane4){{texel[0], texel[1], texel[2]}, texel[3]});
}

void ET_VARIANT(et_scatter_texels)(const et_slot *slot, vint x, vint y, unsigned lanes, const lane texel[4])
{
    if (lanes == ET_ALL_LANES && lie_side_by_side(x, y)) {
        ET_VARIANT(et_write_texels)(slot, (lane_place){x[0], y[0], ET_LANES}, texel);
        return;
    }
    char encoded[2][ET_PIXELS_BYTES];
    et_slot row = *slot;
    row.image = (et_image){encoded[0], ET_LANES, 1, 0, slot->image.format};
    row.upper = (et_image){encoded[1], ET_LANES, 1, 0, slot->image.format};
    ET_VARIANT(et_write_texels)(&row, (lane_place){0, 0, ET_LANES}, texel);
    const int bytes = et_formats[slot->image.format].bytes;
    /* A run of lanes whose texels lie side by side is copied at once. */
    const vint before = vint_max(vint_ramp() - 1, vint_splat(0));
    const unsigned follows =
        lanes & lanes << 1 &
        mask_bits(
            vint_equal((x - vint_pick(x, x, before) - 1) | (y - vint_pick(y, y, before)), vint_splat(0)));
    for (unsigned starts = lanes & ~follows; starts; starts &= starts - 1) {
        const int i = __builtin_ctz(starts), count = 1 + __builtin_ctz(~(follows >> (i + 1)));
        for (int is_upper = 0; is_upper <= ET_RANGE; is_upper++)
            memcpy(pixel_address(is_upper ? &slot->upper : &slot->image, x[i], y[i], bytes),
                   encoded[is_upper] + (ptrdiff_t)i * bytes, (size_t)count * (size_t)bytes);
    }
}

void ET_VARIANT(et_restore_texels)(const et_slot *target, const et_slot *over, et_rect pixels)
{
    const int bytes = et_formats[target->image.format].bytes;
    const lane nothing = undefined_value(!et_holds_integers(&et_formats[target->image.format]));
    for (int y = pixels.y0; y < pixels.y1 && pixels.x0 < pixels.x1; y++) {
        /* Rows of undefined values are all like the first. */
        const et_slot *source = over->image.data ? over : target;
        const bool is_copy = over->image.data ? over->image.format == target->image.format : y > pixels.y0;
        for (int is_upper = 0; is_copy && is_upper <= ET_RANGE; is_upper++)
            memmove(pixel_address(is_upper ? &target->upper : &target->image, pixels.x0, y, bytes),
                    pixel_address(is_upper ? &source->upper : &source->image, pixels.x0,
                                  over->image.data ? y : pixels.y0, bytes),
                    (size_t)(pixels.x1 - pixels.x0) * (size_t)bytes);
        for (int x = pixels.x0; !is_copy && x < pixels.x1; x += ET_LANES) {
            lane texel[4] = {nothing, nothing, nothing, nothing};
            if (over->image.data)
                ET_VARIANT(et_read_texels)
            (over, vint_min(vint_ramp() + x, vint_splat(pixels.x1 - 1)), vint_splat(y), ALL_CHANNELS, texel);
            ET_VARIANT(et_write_texels)(target, (lane_place){x, y, et_min(ET_LANES, pixels.x1 - x)}, texel);
        }
    }
}
