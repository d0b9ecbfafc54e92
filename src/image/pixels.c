/* The loads and stores of pixels.h that no kernel inlines: of a format that it did not expect, of part of a
 * vector, and from scattered places. */
#include "image/pixels.h"

#include "image/srgb_fast.h"

/* The formats of render targets. Any other runs the same code, with its layout as data. */
#define TARGET_FORMATS(CASE)                                                                                 \
    ET_COMMON_FORMATS(CASE) CASE(ET_FORMAT_RG8)                                                              \
    CASE(ET_FORMAT_RGB8)                                                                                     \
    CASE(ET_FORMAT_BGRA8)                                                                                    \
    CASE(ET_FORMAT_RGBA8_SRGB)                                                                               \
    CASE(ET_FORMAT_BGRA8_SRGB)                                                                               \
    CASE(ET_FORMAT_R8_SNORM)                                                                                 \
    CASE(ET_FORMAT_RG8_SNORM)                                                                                \
    CASE(ET_FORMAT_RGBA8_SNORM)                                                                              \
    CASE(ET_FORMAT_R16)                                                                                      \
    CASE(ET_FORMAT_RG16)                                                                                     \
    CASE(ET_FORMAT_RGBA16)                                                                                   \
    CASE(ET_FORMAT_RG16_SNORM)                                                                               \
    CASE(ET_FORMAT_RGBA16_SNORM)                                                                             \
    CASE(ET_FORMAT_R16F)                                                                                     \
    CASE(ET_FORMAT_RG16F)                                                                                    \
    CASE(ET_FORMAT_RGB16F)                                                                                   \
    CASE(ET_FORMAT_RGB32F)                                                                                   \
    CASE(ET_FORMAT_RGB10A2)                                                                                  \
    CASE(ET_FORMAT_R11G11B10F)                                                                               \
    CASE(ET_FORMAT_D24)

ET_NOINLINE vwords words_load_each(const char *source, int bytes, int count)
{
    int32_t words[4][ET_LANES] = {{0}};
    for (int i = 0; i < count; i++, source += bytes) {
        ET_UNROLL
        for (ptrdiff_t word = 0; word < 4; word++)
            if (word < bytes / 4)
                memcpy(&words[word][i], source + 4 * word, 4);
        for (int byte = bytes & ~3; byte < bytes; byte++)
            words[byte / 4 & 3][i] |= (uint8_t)source[byte] << 8 * (byte & 3);
    }
    return (vwords){{vint_load(words[0]), vint_load(words[1]), vint_load(words[2]), vint_load(words[3])}};
}

ET_NOINLINE void words_store_each(char *target, int bytes, int count, const vwords *words)
{
    int32_t lanes[4][ET_LANES];
    memcpy(lanes, words, sizeof lanes);
    for (int i = 0; i < count; i++, target += bytes) {
        ET_UNROLL
        for (ptrdiff_t word = 0; word < 4; word++)
            if (word < bytes / 4)
                memcpy(target + 4 * word, &lanes[word][i], 4);
        for (int byte = bytes & ~3; byte < bytes; byte++)
            target[byte] = (char)(lanes[byte / 4 & 3][i] >> 8 * (byte & 3));
    }
}

/* A pixel of three channels fills no whole count of words, so these move a channel into each lane. */
ET_INLINE vint channels_load(const char *source, int channel_bytes)
{
    return channel_bytes == 1   ? vint_load_u8(source)
           : channel_bytes == 2 ? vint_load_u16(source)
                                : vint_load(source);
}

ET_INLINE void channels_store(char *target, int channel_bytes, vint channels)
{
    if (channel_bytes == 1)
        vint_store_u8(target, channels);
    else if (channel_bytes == 2)
        vint_store_u16(target, channels);
    else
        vint_store(target, channels);
}

/* Three vectors hold each channel once in every lane, since 3 does not divide their width. */
ET_INLINE vmask holds_channel(int vector, int channel)
{
    return vint_equal((vint_ramp() + vector * ET_LANES) % 3, vint_splat(channel));
}

ET_INLINE vint channel_among(const vint vectors[3], int channel)
{
    return vint_select(holds_channel(0, channel), vectors[0],
                       vint_select(holds_channel(1, channel), vectors[1], vectors[2]));
}

ET_INLINE vwords triples_load(const char *source, int channel_bytes)
{
    vint stored[3];
    const vint zero = {0};
    vwords words = {{zero, zero, zero, zero}};
    ET_UNROLL
    for (ptrdiff_t i = 0; i < 3; i++)
        stored[i] = channels_load(source + i * ET_LANES * channel_bytes, channel_bytes);
    ET_UNROLL
    for (int channel = 0; channel < 3; channel++) {
        const int byte = channel * channel_bytes;
        words.word[byte / 4] |= (vint)((vuint)vec_permute((vfloat)channel_among(stored, channel),
                                                          (vint_ramp() * 3 + channel) % ET_LANES)
                                       << byte % 4 * 8);
    }
    return words;
}

ET_INLINE void triples_store(char *target, int channel_bytes, const vwords *words)
{
    const vint pixels[3] = {vint_ramp() / 3, (vint_ramp() + ET_LANES) / 3, (vint_ramp() + 2 * ET_LANES) / 3};
    vint placed[3];
    ET_UNROLL
    for (int channel = 0; channel < 3; channel++) {
        const int byte = channel * channel_bytes;
        const vuint values =
            (vuint)words->word[byte / 4] >> byte % 4 * 8 & UINT32_MAX >> (32 - 8 * channel_bytes);
        placed[channel] = (vint)vec_permute((vfloat)values, channel_among(pixels, channel));
    }
    ET_UNROLL
    for (int i = 0; i < 3; i++)
        channels_store(target + (ptrdiff_t)i * ET_LANES * channel_bytes, channel_bytes,
                       vint_select(holds_channel(i, 0), placed[0],
                                   vint_select(holds_channel(i, 1), placed[1], placed[2])));
}

ET_INLINE bool is_whole_triples(int bytes, int count)
{
    return ET_LANES >= 8 && bytes % 3 == 0 && count == ET_LANES;
}

__attribute__((noinline)) vwords ET_WIDTH_VARIANT(et_words_load_any)(const char *source, int bytes, int count)
{
    if (!is_whole_triples(bytes, count))
        return words_load_each(source, bytes, count);
    return bytes == 3   ? triples_load(source, 1)
           : bytes == 6 ? triples_load(source, 2)
                        : triples_load(source, 4);
}

__attribute__((noinline)) void ET_WIDTH_VARIANT(et_words_store_any)(char *target, int bytes, int count,
                                                                    const vwords *words)
{
    if (!is_whole_triples(bytes, count))
        words_store_each(target, bytes, count, words);
    else if (bytes == 3)
        triples_store(target, 1, words);
    else if (bytes == 6)
        triples_store(target, 2, words);
    else
        triples_store(target, 4, words);
}

ET_NOINLINE vpixel load_by_layout(const et_format_info *format, const char *source, int count,
                                  et_unorm_rule rule)
{
    return pixels_decode(format, words_load(source, format->bytes, count), rule);
}

ET_NOINLINE void store_by_layout(const et_format_info *format, char *target, int count, const vpixel *pixel,
                                 et_conversion conversion)
{
    words_store(target, format->bytes, count, pixels_encode(format, *pixel, conversion));
}

/* These two take a constant format. */
ET_INLINE vpixel load_known(const et_format_info *format, const char *source, int count, et_unorm_rule rule)
{
    const vwords words = is_whole_triples(format->bytes, count) ? triples_load(source, format->bytes / 3)
                                                                : words_load(source, format->bytes, count);
    return format->kind == ET_KIND_SRGB ? srgb_decode(format, words, rule)
                                        : pixels_decode(format, words, rule);
}

ET_INLINE void store_known(const et_format_info *format, char *target, int count, const vpixel *pixel,
                           et_conversion conversion)
{
    vwords words;
    if (format->kind != ET_KIND_SRGB)
        words_store(target, format->bytes, count, pixels_encode(format, *pixel, conversion));
    else if (srgb_try_encode(format, pixel, conversion, &words))
        words_store(target, format->bytes, count, words);
    else
        store_by_layout(format, target, count, pixel, conversion);
}

vpixel ET_WIDTH_VARIANT(et_pixels_load)(et_format format, const char *source, int count, et_unorm_rule rule)
{
    switch (ET_LANES >= 8 ? format : ET_FORMAT_NONE) {
#define CASE(known)                                                                                          \
    case known:                                                                                              \
        return load_known(&et_formats[known], source, count, rule);
        TARGET_FORMATS(CASE)
#undef CASE
    default:
        return load_by_layout(&et_formats[format], source, count, rule);
    }
}

void ET_WIDTH_VARIANT(et_pixels_store)(et_format format, char *target, int count, const vpixel *pixel,
                                       et_conversion conversion)
{
    switch (ET_LANES >= 8 ? format : ET_FORMAT_NONE) {
#define CASE(known)                                                                                          \
    case known:                                                                                              \
        store_known(&et_formats[known], target, count, pixel, conversion);                                   \
        break;
        TARGET_FORMATS(CASE)
#undef CASE
    default:
        store_by_layout(&et_formats[format], target, count, pixel, conversion);
    }
}

/* Pixels that lie within two vectors from (x, y), `offset` along. */
ET_INLINE vpixel pixels_pick_as(et_format format, const et_image *image, int x, int y, vint offset,
                                et_unorm_rule rule)
{
    const et_format_info *info = &et_formats[format];
    vwords words = words_load(pixel_address(image, x, y, info->bytes), info->bytes, ET_LANES);
    const vwords more = words_load(pixel_address(image, x + ET_LANES, y, info->bytes), info->bytes, ET_LANES);
    ET_UNROLL
    for (int i = 0; i < 4; i++)
        if (4 * i < info->bytes)
            words.word[i] = vint_pick(words.word[i], more.word[i], offset);
    return pixels_decode(info, words, rule);
}

vpixel ET_WIDTH_VARIANT(et_pixels_gather)(const et_image *image, vint x, vint y, et_unorm_rule rule)
{
    /* An image read at another size has all the lanes close together in one row. */
    const int start = et_min(x[0], image->width - 2 * ET_LANES);
    const vint offset = x - start;
    const bool is_close =
        start >= 0 && mask_all(vint_equal((offset & -2 * ET_LANES) | (y - y[0]), vint_splat(0)));
    if (is_close)
        switch (ET_LANES >= 8 ? image->format : ET_FORMAT_NONE) {
#define CASE(format)                                                                                         \
    case format:                                                                                             \
        return pixels_pick_as(format, image, start, y[0], offset, rule);
            ET_COMMON_FORMATS(CASE)
#undef CASE
        default:
            break;
        }

    char packed[ET_PIXELS_BYTES];
    const int bytes = et_formats[image->format].bytes;
    switch (bytes) {
#define GATHER(size)                                                                                         \
    for (int i = 0; i < ET_LANES; i++)                                                                       \
    memcpy(packed + (ptrdiff_t)i * (size), pixel_address(image, x[i], y[i], (size)), (size_t)(size))
    case 1:
        GATHER(1);
        break;
    case 4:
        GATHER(4);
        break;
    case 8:
        GATHER(8);
        break;
    default:
        GATHER(bytes);
#undef GATHER
    }
    return ET_WIDTH_VARIANT(et_pixels_load)(image->format, packed, ET_LANES, rule);
}
