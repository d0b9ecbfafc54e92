/* The vector operations and pixel codecs, against libm and the scalar codec. It is compiled at every width.
 */
#include "core/vectors.h"

#include "image/pixels.h"
#include "support/images.h"
#include "support/random.h"
#include "support/test.h"

static float random_float(test_random *random)
{
    switch (random_below(random, 5)) {
    case 0:
        return random_hostile(random);
    case 1:
        return et_bits_float(random_bits(random));
    case 2:
        return (float)(random_below(random, 1030) - 515) / 510; /* ties between 8-bit codes */
    case 3:
        return et_bits_float((random_bits(random) & 0x8ffff000) + 0x33000000); /* ties between halves */
    default:
        return random_between(random, -1.2f, 1.2f);
    }
}

static vfloat random_vector(test_random *random)
{
    vfloat value = {0};
    for (int i = 0; i < ET_LANES; i++)
        value[i] = random_float(random);
    return value;
}

static bool same(float a, float b)
{
    return et_float_bits(a) == et_float_bits(b) || (isnan(a) && isnan(b));
}

void ET_VARIANT(check_arithmetic)(void)
{
    test_random random = {1};
    for (int i = 0; i < 100000 / ET_LANES; i++) {
        vfloat a = random_vector(&random);
        vfloat b = random_vector(&random);
        vfloat c = random_vector(&random);
        if (i == 0) { /* 1 + 2^-11 + 2^-24, a tie, and a little more: rounding twice loses the little */
            a = b = vec_splat(1 + 0x1p-12f);
            c = vec_splat(0x1p-80f);
        }
        const vfloat fused = vec_fma(a, b, c), floors = vec_floor(a),
                     small = vec_clamp(a * 255.0f, -1e9f, 1e9f);
        const vint rounded = vec_round(small);
        for (int k = 0; k < ET_LANES; k++) {
            EXPECT(same(fused[k], fmaf(a[k], b[k], c[k])), "fma(%a, %a, %a)", (double)a[k], (double)b[k],
                   (double)c[k]);
            EXPECT(same(floors[k], floorf(a[k])), "floor(%a)", (double)a[k]);
            EXPECT(rounded[k] == lrintf(small[k]), "round(%a)", (double)small[k]);
        }
    }
}

static void expect_codecs_agree(const et_image *image, int count, const vpixel *stored,
                                et_conversion conversion)
{
    const et_format_info *format = et_format_describe(image->format);
    const vpixel loaded = pixels_load_any(image, 0, 0, count, conversion.unorm);
    for (int k = 0; k < count; k++)
        for (int c = 0; c < format->channels; c++) {
            const float value = stored->channel[c][k];
            const uint32_t code = et_texel_code(format, pixel_address(image, k, 0, format->bytes), c);
            const uint32_t expected = et_texel_encode(format, c, value, conversion);
            const float decoded = et_texel_decode(format, c, code, conversion.unorm);
            if (format->kind == ET_KIND_SRGB) /* whose curve the vectors take from llvmpipe's pow */
                EXPECT(fabsf(loaded.channel[c][k] - decoded) < 1e-6f &&
                           (code == expected ||
                            fabs(255 * (c < 3 ? et_linear_to_srgb((double)value) : (double)value) - code) <
                                0.501),
                       "sRGB of %a", (double)value);
            else
                EXPECT(code == expected && same(loaded.channel[c][k], decoded),
                       "%s: %a gives code %x, not %x; it loads as %a", format->name, (double)value, code,
                       expected, (double)loaded.channel[c][k]);
        }
}

void ET_VARIANT(check_codecs)(void)
{
    test_random random = {2};
    for (et_format format = ET_FORMAT_R8; format < ET_FORMAT_COUNT; format++) {
        et_image image = image_new(ET_LANES + 1, 1, format);
        for (int i = 0; i < 4000 / ET_LANES; i++) {
            const et_conversion conversion = {(et_half_rounding)(i & 1), (et_unorm_rule)(i >> 1 & 1)};
            const int count = i % 5 ? ET_LANES : 1 + random_below(&random, ET_LANES);
            vpixel pixel;
            for (int c = 0; c < 4; c++)
                pixel.channel[c] = random_vector(&random);
            char *next = pixel_address(&image, count, 0, et_formats[format].bytes);
            *next = 77;
            pixels_store_any(&image, 0, 0, count, &pixel, conversion);
            EXPECT(*next == 77, "a store of %d pixels ran on", count);
            expect_codecs_agree(&image, count, &pixel, conversion);
        }
        et_image_free(&image);
    }
}

/* Every code, hostile values, and values on both sides of the middle of every two codes. */
void ET_VARIANT(check_srgb)(void)
{
    test_random random = {3};
    for (int i = 0; i < 255 * 400 / ET_LANES; i++) {
        const et_conversion conversion = {.unorm = (et_unorm_rule)(i % 3)};
        const et_format format = i % 2 ? ET_FORMAT_RGBA8_SRGB : ET_FORMAT_BGRA8_SRGB;
        vpixel pixel = {
            {random_vector(&random), random_vector(&random), random_vector(&random), random_vector(&random)}};
        const float code =
            (float)random_below(&random, 255) + 0.5f + random_between(&random, -1, 1) / (float)(64 << i % 8);
        pixel.channel[random_below(&random, 3)][random_below(&random, ET_LANES)] =
            (float)et_srgb_to_linear((double)code / 255);
        int32_t texels[ET_LANES];
        const et_image image = {texels, ET_LANES, 1, 0, format};
        pixels_store_any(&image, 0, 0, ET_LANES, &pixel, conversion);
        const vwords expected = pixels_encode(&et_formats[format], pixel, conversion);
        EXPECT(mask_all(vint_equal(vint_load(texels), expected.word[0])), "a store near the code %g",
               (double)code);

        for (int k = 0; k < ET_LANES; k++)
            texels[k] = (int32_t)random_bits(&random);
        const vpixel loaded = pixels_load_any(&image, 0, 0, ET_LANES, conversion.unorm),
                     decoded =
                         pixels_decode(&et_formats[format], (vwords){{vint_load(texels)}}, conversion.unorm);
        for (int c = 0; c < 4; c++)
            EXPECT(mask_all(vec_equal(loaded.channel[c], decoded.channel[c])), "a load of channel %d", c);
    }
}
