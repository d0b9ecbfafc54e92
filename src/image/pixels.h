/* Loads and stores a vector of neighbouring pixels, in any format. */
#ifndef ET_IMAGE_PIXELS_H
#define ET_IMAGE_PIXELS_H

#include "base/scalar.h"
#include "image/format_table.h"
#include "image/texel.h"
#include "lane/vec_math.h"

typedef struct vpixel {
    vfloat channel[4];
} vpixel;

/* Undecoded pixels: word[i] holds bytes 4i to 4i + 3 of each. */
typedef struct vwords {
    vint word[4];
} vwords;

enum {
    ET_MAX_PIXEL_BYTES = 16,
    ET_PIXELS_BYTES = ET_LANES * ET_MAX_PIXEL_BYTES
};

ET_INLINE char *pixel_address(const et_image *image, int x, int y, int bytes)
{
    return (char *)et_image_row(image, y) + (ptrdiff_t)x * bytes;
}

/* pixels.c: any count of pixels of any size. The other lanes load as zero. */
__attribute__((pure)) vwords ET_WIDTH_VARIANT(et_words_load_any)(const char *source, int bytes, int count);
void ET_WIDTH_VARIANT(et_words_store_any)(char *target, int bytes, int count, const vwords *words);

ET_INLINE vwords words_load(const char *source, int bytes, int count)
{
    if (count < ET_LANES || bytes % 3 == 0)
        return ET_WIDTH_VARIANT(et_words_load_any)(source, bytes, count);
    if (bytes <= 4)
        return (vwords){{bytes == 1   ? vint_load_u8(source)
                         : bytes == 2 ? vint_load_u16(source)
                                      : vint_load(source)}};
    const vint a = vint_load(source), b = vint_load(source + sizeof a);
    if (bytes == 8)
        return (vwords){{vint_even(a, b), vint_odd(a, b)}};
    const vint c = vint_load(source + 2 * sizeof a), d = vint_load(source + 3 * sizeof a);
    const vint even[2] = {vint_even(a, b), vint_even(c, d)}, odd[2] = {vint_odd(a, b), vint_odd(c, d)};
    return (vwords){{vint_even(even[0], even[1]), vint_even(odd[0], odd[1]), vint_odd(even[0], even[1]),
                     vint_odd(odd[0], odd[1])}};
}

ET_INLINE void words_store_zipped(char *target, vint a, vint b)
{
    vint zipped[2];
    vint_zip(a, b, zipped);
    vint_store(target, zipped[0]);
    vint_store(target + sizeof a, zipped[1]);
}

ET_INLINE void words_store(char *target, int bytes, int count, vwords words)
{
    if (count < ET_LANES || bytes % 3 == 0) {
        const vwords spilled = words; /* only this path needs them in memory */
        ET_WIDTH_VARIANT(et_words_store_any)(target, bytes, count, &spilled);
    } else if (bytes == 1) {
        vint_store_u8(target, words.word[0]);
    } else if (bytes == 2) {
        vint_store_u16(target, words.word[0]);
    } else if (bytes == 4) {
        vint_store(target, words.word[0]);
    } else if (bytes == 8) {
        words_store_zipped(target, words.word[0], words.word[1]);
    } else {
        vint even[2], odd[2];
        vint_zip(words.word[0], words.word[2], even);
        vint_zip(words.word[1], words.word[3], odd);
        words_store_zipped(target, even[0], odd[0]);
        words_store_zipped(target + 2 * sizeof(vint), even[1], odd[1]);
    }
}

ET_INLINE vfloat code_normalise(vint code, float largest, et_unorm_rule rule)
{
    return rule != ET_UNORM_D3D11 ? vec_from_int(code) * (1 / largest) : vec_from_int(code) / largest;
}

/* `value` is already clamped to the format's range. */
ET_INLINE vint code_round(vfloat value, float largest, et_conversion conversion)
{
    const vfloat scaled = value * largest;
    if (conversion.unorm != ET_UNORM_D3D11)
        return vec_round(scaled);
    const vint whole = vec_truncate(scaled); /* adding a half in binary32 would round 24-bit codes */
    return whole + vec_truncate((scaled - vec_from_int(whole)) * 2.0f);
}

ET_NOINLINE vfloat srgb_to_linear(vfloat encoded)
{
    return vec_select(vec_less_equal(encoded, vec_splat(0.04045f)), encoded / 12.92f,
                      vec_min(vec_pow((encoded + 0.055f) / (1 + 0.055f), 2.4f), vec_splat(1)));
}

ET_NOINLINE vfloat linear_to_srgb(vfloat linear)
{
    return vec_select(vec_less_equal(linear, vec_splat(0.0031308f)), linear * 12.92f,
                      vec_min(1.055f * vec_pow(linear, 1 / 2.4f) - 0.055f, vec_splat(1)));
}

ET_INLINE bool channel_is_srgb(const et_format_info *format, int channel)
{
    return format->kind == ET_KIND_SRGB && channel < 3;
}

/* For normalised formats. */
ET_INLINE float channel_largest_code(const et_format_info *format, int channel)
{
    return (float)((1 << (format->bits[channel] - (format->kind == ET_KIND_SNORM))) - 1);
}

/* For normalised and integer formats. A signed code is extended. */
ET_INLINE vint channel_code(const et_format_info *format, int channel, const vwords *words)
{
    const int bits = format->bits[channel], shift = format->offset[channel] % 32;
    const vuint word = (vuint)words->word[format->offset[channel] / 32];
    return format->kind == ET_KIND_SNORM || format->kind == ET_KIND_SINT
               ? (vint)(word << (32 - bits - shift)) >> (32 - bits)
               : (vint)(word >> shift & UINT32_MAX >> (32 - bits));
}

ET_INLINE vfloat channel_decode(const et_format_info *format, int channel, const vwords *words,
                                et_unorm_rule rule)
{
    const int bits = format->bits[channel], shift = format->offset[channel] % 32;
    const vint word = words->word[format->offset[channel] / 32];
    if (bits == 32 && format->kind != ET_KIND_SINT)
        return format->kind == ET_KIND_FLOAT ? (vfloat)word : __builtin_convertvector((vuint)word, vfloat);
    if (et_holds_integers(format))
        return vec_from_int(channel_code(format, channel, words));
    const int32_t ones = (int32_t)((INT64_C(1) << bits) - 1);
    if (format->kind == ET_KIND_FLOAT) {
        vfloat halves[2];
        vec_from_halves(bits == 16 ? word : (word >> shift & ones) << (15 - bits), halves);
        return halves[bits == 16 && shift == 16];
    }
    const vfloat value =
        code_normalise(channel_code(format, channel, words), channel_largest_code(format, channel), rule);
    if (format->kind == ET_KIND_SNORM)
        return vec_max(value, vec_splat(-1));
    return channel_is_srgb(format, channel) ? srgb_to_linear(value) : value;
}

ET_NOINLINE vint channel_encode_each(const et_format_info *format, int channel, vfloat value,
                                     et_conversion conversion)
{
    vint code = {0};
    for (int i = 0; i < ET_LANES; i++)
        code[i] = (int32_t)et_texel_encode(format, channel, value[i], conversion);
    return code;
}

/* A float of 10 or 11 bits is a half with no sign and a shorter mantissa. To round once, the half is
 * truncated, and made odd if that changed it. */
ET_INLINE vint short_float_encode(vfloat value, int bits, et_half_rounding rounding)
{
    const int dropped = 15 - bits;
    const vfloat zero = vec_splat(0),
                 positive = vec_select(vec_is_number(value), vec_max(value, zero), vec_splat(NAN));
    const vint half = vec_to_halves(positive, zero, false);
    if (rounding != ET_HALF_NEAREST)
        return half >> dropped;
    vfloat truncated[2];
    vec_from_halves(half, truncated);
    const vint odd = vint_select(vec_less(truncated[0], positive), half | 1, half);
    return (odd + vint_splat((1 << (dropped - 1)) - 1) + (odd >> dropped & 1)) >> dropped;
}

ET_INLINE vint channel_encode(const et_format_info *format, int channel, vfloat value,
                              et_conversion conversion)
{
    const int bits = format->bits[channel];
    if (et_holds_integers(format))
        return channel_encode_each(format, channel, value, conversion);
    if (format->kind == ET_KIND_FLOAT && bits < 16)
        return short_float_encode(value, bits, conversion.half);
    if (format->kind == ET_KIND_FLOAT) {
        const vfloat canonical = vec_select(vec_is_number(value), value, vec_splat(NAN));
        return bits == 32 ? (vint)canonical
                          : vec_to_halves(canonical, vec_splat(0), conversion.half == ET_HALF_NEAREST);
    }
    const int32_t ones = (1 << bits) - 1;
    if (format->kind == ET_KIND_SNORM) {
        const vfloat number = vec_select(vec_is_number(value), value, vec_splat(0));
        return code_round(vec_clamp(number, -1, 1), (float)(ones >> 1), conversion) & ones;
    }
    const vfloat clamped = vec_clamp(value, 0, 1);
    if (et_narrows_from_16_bits(format, conversion))
        return ET_NARROW_FROM_16_BITS(vec_round(clamped * 65535.0f), bits);
    return code_round(channel_is_srgb(format, channel) ? linear_to_srgb(clamped) : clamped, (float)ones,
                      conversion);
}

/* Absent channels are (0, 0, 0, 1). */
ET_INLINE vpixel pixels_decode(const et_format_info *format, vwords words, et_unorm_rule rule)
{
    vpixel pixel = {{vec_splat(0), vec_splat(0), vec_splat(0), vec_splat(1)}};
    ET_UNROLL
    for (int channel = 0; channel < 4; channel++)
        if (channel < format->channels)
            pixel.channel[channel] = channel_decode(format, channel, &words, rule);
    return pixel;
}

ET_INLINE void words_insert(vwords *words, const et_format_info *format, int channel, vint bits)
{
    words->word[format->offset[channel] / 32] |= (vint)((vuint)bits << format->offset[channel] % 32);
}

ET_INLINE vwords pixels_encode(const et_format_info *format, vpixel pixel, et_conversion conversion)
{
    vwords words = {{{0}}};
    ET_UNROLL
    for (int channel = 0; channel < 4; channel++)
        if (channel < format->channels)
            words_insert(&words, format, channel,
                         channel_encode(format, channel, pixel.channel[channel], conversion));
    return words;
}

/* With a constant format these two compile to that format's few instructions. */
ET_INLINE vpixel pixels_load_as(et_format format, const et_image *image, int x, int y, int count,
                                et_unorm_rule rule)
{
    const et_format_info *info = &et_formats[format];
    return pixels_decode(info, words_load(pixel_address(image, x, y, info->bytes), info->bytes, count), rule);
}

ET_INLINE void pixels_store_as(et_format format, const et_image *image, int x, int y, int count, vpixel pixel,
                               et_conversion conversion)
{
    const et_format_info *info = &et_formats[format];
    words_store(pixel_address(image, x, y, info->bytes), info->bytes, count,
                pixels_encode(info, pixel, conversion));
}

/* Formats common enough to have code of their own in every kind of access. */
#define ET_COMMON_FORMATS(CASE)                                                                              \
    CASE(ET_FORMAT_R8)                                                                                       \
    CASE(ET_FORMAT_RGBA8)                                                                                    \
    CASE(ET_FORMAT_RGBA16F)                                                                                  \
    CASE(ET_FORMAT_R32F)                                                                                     \
    CASE(ET_FORMAT_RG32F)                                                                                    \
    CASE(ET_FORMAT_RGBA32F)

/* pixels.c. Every kernel shares these, so that each format can have code of its own. None is handed the
 * caller's image, which could then no longer stay in registers. */
__attribute__((pure))
vpixel ET_WIDTH_VARIANT(et_pixels_load)(et_format format, const char *source, int count, et_unorm_rule rule);
void ET_WIDTH_VARIANT(et_pixels_store)(et_format format, char *target, int count, const vpixel *pixel,
                                       et_conversion conversion);
__attribute__((pure))
vpixel ET_WIDTH_VARIANT(et_pixels_gather)(const et_image *image, vint x, vint y, et_unorm_rule rule);

ET_INLINE vpixel pixels_load_any(const et_image *image, int x, int y, int count, et_unorm_rule rule)
{
    return ET_WIDTH_VARIANT(et_pixels_load)(
        image->format, pixel_address(image, x, y, et_formats[image->format].bytes), count, rule);
}

ET_INLINE void pixels_store_any(const et_image *image, int x, int y, int count, const vpixel *pixel,
                                et_conversion conversion)
{
    ET_WIDTH_VARIANT(et_pixels_store)
    (image->format, pixel_address(image, x, y, et_formats[image->format].bytes), count, pixel, conversion);
}

/* `count` pixels from (x, y); further lanes read as a pixel of zero bytes. `usual` is the format to expect,
 * a constant: only that one is inlined. */
ET_INLINE vpixel pixels_load(const et_image *image, et_format usual, int x, int y, int count,
                             et_unorm_rule rule)
{
    if (__builtin_expect(image->format == usual && count == ET_LANES, 1))
        return pixels_load_as(usual, image, x, y, ET_LANES, rule);
    return pixels_load_any(image, x, y, count, rule);
}

ET_INLINE void pixels_store(const et_image *image, et_format usual, int x, int y, int count, vpixel pixel,
                            et_conversion conversion)
{
    if (__builtin_expect(image->format == usual && count == ET_LANES, 1)) {
        pixels_store_as(usual, image, x, y, ET_LANES, pixel, conversion);
    } else {
        const vpixel spilled = pixel; /* only this path needs it in memory */
        pixels_store_any(image, x, y, count, &spilled, conversion);
    }
}

/* The pixels at any coordinates within the image. */
ET_INLINE vpixel pixels_gather(const et_image *image, vint x, vint y, et_unorm_rule rule)
{
    const et_image copy = *image;
    return ET_WIDTH_VARIANT(et_pixels_gather)(&copy, x, y, rule);
}

#endif
