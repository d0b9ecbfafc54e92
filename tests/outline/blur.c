/* Known answers of the blur and of its line. */
#include "outline/fixtures.h"
#include "support/test.h"

#include <float.h>
#include <stdlib.h>

static et_image blur_of_one_pixel(int side, const char *assignments)
{
    et_image silhouette = image_new(side, side, ET_FORMAT_R32F);
    image_set(&silhouette, side / 2, side / 2, 1, 1, 1, 1);
    const et_image blurred =
        render_from_one(ET_BUFFER_SILHOUETTE, &silhouette, assignments, ET_BUFFER_BLURRED);
    et_image_free(&silhouette);
    return blurred;
}

/* Columns 0 to 3 are red and opaque. */
static et_image half_plane(void)
{
    const et_image silhouette = image_new(12, 4, ET_FORMAT_RGBA8);
    for (int i = 0; i < 16; i++)
        image_set(&silhouette, i % 4, i / 4, 1, 0, 0, 1);
    return silhouette;
}

TEST(a_box_spreads_a_pixel_evenly)
{
    et_image blurred = blur_of_one_pixel(5, "blur.kind=box blur.radius=1 format.blurred=r32f");
    for (int y = 0; y < 5; y++)
        for (int x = 0; x < 5; x++)
            EXPECT_NEAR(image_get(&blurred, x, y, 0), abs(x - 2) < 2 && abs(y - 2) < 2 ? 1.0 / 9 : 0, 1e-8);
    et_image_free(&blurred);
}

TEST(a_box_falls_linearly_beside_a_half_plane)
{
    et_image silhouette = half_plane();
    et_image blurred =
        render_from_one(ET_BUFFER_SILHOUETTE, &silhouette, "blur.kind=box blur.radius=2", ET_BUFFER_BLURRED);
    for (int out = 1; out <= 3; out++)
        EXPECT_NEAR(image_get(&blurred, 3 + out, 0, 3), 0.6 - 0.2 * out, 1e-7);
    et_image_free(&blurred);
    et_image_free(&silhouette);
}

TEST(gaussian_weights_can_be_read_and_supplied)
{
    et_settings settings = settings_from("blur.radius=1 blur.sigma=1");
    et_blur_taps taps;
    EXPECT_OK(et_blur_taps_resolve(&settings, &taps, &error));
    EXPECT(taps.radius == 1 && !taps.is_box, "the radius is %d", taps.radius);
    EXPECT_NEAR(taps.weights[0], 0.274069, 1e-6);
    EXPECT_NEAR(taps.weights[1], 0.451863, 1e-6);
    EXPECT_NEAR(taps.weights[2], 0.274069, 1e-6);
    et_settings_release(&settings);

    /* The first weight is that of the tap on the left, so a pixel spreads it to the right. */
    et_image blurred = blur_of_one_pixel(3, "blur.weights=0.125,0.25,0.5 blur.axes=x format.blurred=r32f");
    for (int x = 0; x < 3; x++) {
        EXPECT_NEAR(image_get(&blurred, x, 1, 0), 0.5 / (1 << x), 0);
        EXPECT_NEAR(image_get(&blurred, x, 0, 0), 0, 0);
    }
    et_image_free(&blurred);
}

TEST(a_gaussian_is_round_where_a_box_is_square)
{
    et_image round = blur_of_one_pixel(33, "blur.radius=15 format.blurred=r32f");
    et_image square = blur_of_one_pixel(33, "blur.radius=15 blur.kind=box format.blurred=r32f");
    const double on_axis = image_get(&round, 16 + 15, 16, 0);
    EXPECT_NEAR(image_get(&round, 16 + 9, 16 + 12, 0) / on_axis, 1, 1e-5);
    EXPECT_NEAR(image_get(&round, 16 + 15, 16 + 15, 0) / on_axis, exp(-2), 1e-5);
    EXPECT_NEAR(image_get(&square, 16 + 15, 16 + 15, 0), image_get(&square, 16 + 15, 16, 0), 0);
    et_image_free(&round);
    et_image_free(&square);
}

TEST(the_buffer_between_the_directions_is_rounded)
{
    /* 0.4 of a code is stored as 0. Unrounded, the second direction would add three of them up to 1. */
    et_image silhouette = image_new(3, 3, ET_FORMAT_R8);
    for (int x = 0; x < 3; x++)
        image_set(&silhouette, x, 1, 1.0 / 255, 0, 0, 0);
    et_image blurred =
        render_from_one(ET_BUFFER_SILHOUETTE, &silhouette, "blur.weights=1,0.4,1", ET_BUFFER_BLURRED);
    EXPECT_NEAR(image_get(&blurred, 1, 1, 0), 0, 0);
    EXPECT_NEAR(image_get(&blurred, 1, 0, 0), 2.0 / 255, 1e-7);
    et_image_free(&blurred);
    et_image_free(&silhouette);
}

TEST(downsampling_averages_squares_and_clamps_the_last)
{
    et_image silhouette = image_new(5, 2, ET_FORMAT_R8);
    image_set(&silhouette, 1, 0, 1, 0, 0, 0);
    image_set(&silhouette, 4, 1, 1, 0, 0, 0);
    et_image blurred =
        render_from_one(ET_BUFFER_SILHOUETTE, &silhouette,
                        "blur.downsample=2 blur.radius=0 format.blurred=r32f", ET_BUFFER_BLURRED);
    EXPECT(blurred.width == 3 && blurred.height == 1, "blurred is %dx%d", blurred.width, blurred.height);
    for (int x = 0; x < 3; x++)
        EXPECT_NEAR(image_get(&blurred, x, 0, 0), ((const double[]){0.25, 0, 0.5})[x], 0);
    et_image_free(&blurred);
    et_image_free(&silhouette);
}

#define BOX_LINE "outline=blur blur.kind=box blur.radius=2 blur.color=0,1,0 "

/* Over black, in columns 3 to 6, where the blurred alpha is 0.6, 0.4, 0.2 and 0. */
static const struct {
    const char *assignments;
    int channel;
    double expected[4];
} lines[] = {
    {BOX_LINE, 1, {0, 0.8, 0.4, 0}},
    {BOX_LINE "blur.mask=none", 1, {1, 0.8, 0.4, 0}},
    {BOX_LINE "blur.mask=stencil blur.intensity=1", 1, {0, 0.4, 0.2, 0}},
    {BOX_LINE "blur.falloff=hard", 1, {0, 1, 1, 0}},
    {BOX_LINE "blur.falloff=hard blur.threshold=0.3 blur.color=0,1,0,0.4", 1, {0, 0.4, 0, 0}},
    {BOX_LINE "composite.colors=object", 0, {0, 0.8, 0.4, 0}},
    {BOX_LINE "blur.downsample=2 blur.radius=0 blur.intensity=1 blur.mask=none", 1, {0.75, 0.25, 0, 0}},
};

TEST_EACH(the_blurred_line_has_its_known_profile, ET_COUNT_OF(lines))
{
    et_images supplied = {
        .of = {[ET_BUFFER_SILHOUETTE] = half_plane(), [ET_BUFFER_LIT] = image_new(12, 4, ET_FORMAT_RGBA8)}};
    et_image final = render_from(&supplied, lines[turn].assignments, ET_BUFFER_FINAL);
    for (int i = 0; i < 4; i++)
        EXPECT_NEAR(image_get(&final, 3 + i, 2, lines[turn].channel), lines[turn].expected[i], 0.5 / 255);
    et_image_free(&final);
    images_free(&supplied);
}

TEST(senseless_blurs_are_refused)
{
    et_images supplied = {.of = {[ET_BUFFER_SILHOUETTE] = half_plane()}};
    expect_refusal(&supplied, "blur.weights=0.5,0.5", ET_BUFFER_BLURRED, "odd count");
    expect_refusal(&supplied, "blur.axes=none", ET_BUFFER_BLURRED, "blur.axes is empty");
    images_free(&supplied);
    et_settings settings = settings_from("");
    EXPECT_ERROR(et_settings_set(&settings, "blur.radius", "-1", &error), ET_ERROR_ARGUMENT, "at least 0");
    EXPECT_ERROR(et_settings_set(&settings, "blur.radius", "1025", &error), ET_ERROR_LIMIT, "1024");
}

static void expect_libm_weights(et_settings *settings, int radius, float sigma)
{
    settings->blur.radius = radius;
    settings->blur.sigma = sigma;
    et_blur_taps taps;
    EXPECT_OK(et_blur_taps_resolve(settings, &taps, &error));
    const double deviation = sigma > 0 ? (double)sigma : radius / 2.0;
    double terms[ET_MAX_BLUR_TAPS], sum = 0;
    for (int offset = -radius; offset <= radius; offset++)
        sum += terms[radius + offset] = exp(-(double)(offset * offset) / (2 * deviation * deviation));
    int wrong = 0;
    for (int i = 0; i <= 2 * radius; i++) {
        const float weight = (float)(terms[i] / sum);
        wrong += taps.weights[i] != (weight < FLT_MIN ? 0 : weight);
    }
    EXPECT(wrong == 0, "%d weights of radius %d and sigma %a", wrong, radius, (double)sigma);
}

/* Every radius, with its own sigma and with one from 2^-6 to 2^18. */
TEST(gaussian_weights_are_those_of_libm)
{
    test_random random = {1};
    et_settings settings = settings_from("");
    for (int radius = 1; radius <= ET_MAX_BLUR_RADIUS; radius++) {
        expect_libm_weights(&settings, radius, 0);
        expect_libm_weights(&settings, radius, ldexpf(random_between(&random, 1, 2), radius % 24 - 6));
    }
    expect_libm_weights(&settings, 3, FLT_MAX);
    expect_libm_weights(&settings, 3, FLT_MIN);
    et_settings_release(&settings);
}
