/* Samplers that are as coarse as the table of errors allows pass, and coarser ones fail. Each is emulated by
 * running the exact pass on the values that it would have read. */
#include "image/texel.h"
#include "shading/terrain.h"
#include "support/random.h"
#include "verify/fixtures.h"

static size_t count_outside(const capture *taken, et_buffer buffer)
{
    capture undiagnosed = *taken;
    undiagnosed.settings.verify.diagnose = false;
    et_verification *verification = capture_verify(&undiagnosed);
    const size_t outside = verification->buffers[buffer].outside;
    et_verification_destroy(verification);
    return outside;
}

/* Computes `output` from `read`, which it takes over, in place of the capture's own images. */
static void compute_from(capture *taken, et_images read, const char *settings, et_buffer output)
{
    capture seen = {et_settings_borrow(&taken->settings), read};
    ET_EACH_BUFFER (buffer, et_images_present(&read))
        seen.settings.formats[buffer] = ET_FORMAT_NONE;
    ET_EACH_BUFFER (buffer, et_images_present(&taken->images) & ~et_images_present(&read) & ~ET_BIT(output))
        seen.images.of[buffer] = image_copy(&taken->images.of[buffer]);
    capture_compute(&seen, settings, ET_BIT(output));
    capture_drop(taken, ET_BIT(output));
    taken->images.of[output] = image_copy(&seen.images.of[output]);
    capture_free(&seen);
}

/* (x, y) is in texels, from the centre of the first. */
static void bilinear(const et_image *image, double x, double y, double blend[4])
{
    memset(blend, 0, 4 * sizeof *blend);
    for (int corner = 0; corner < 4; corner++) {
        const int column = (int)floor(x) + corner % 2, row = (int)floor(y) + corner / 2;
        double texel[4];
        et_image_load(image, et_clamp(column, 0, image->width - 1), et_clamp(row, 0, image->height - 1), 1,
                      texel);
        for (int c = 0; c < 4; c++)
            blend[c] += texel[c] * (1 - fabs(x - column)) * (1 - fabs(y - row));
    }
}

static et_image read_off_centre(const et_image *image, double texels, test_random *random)
{
    const et_format format = et_format_find(ET_KIND_FLOAT, 32, et_format_describe(image->format)->channels);
    const et_image read = image_new(image->width, image->height, format);
    for (int y = 0; y < image->height; y++)
        for (int x = 0; x < image->width; x++) {
            const double dx = texels * (random_below(random, 3) - 1),
                         dy = texels * (random_below(random, 3) - 1);
            double blend[4];
            bilinear(image, x + dx, y + dy, blend);
            et_image_store(&read, x, y, 1, blend);
        }
    return read;
}

static const struct {
    et_buffer output;
    et_buffer_set inputs;
    const char *settings;
} passes[] = {
    {ET_BUFFER_GRADIENT, BUFFER(ALBEDO),
     "edges.operator=sobel edges.sources=color format.albedo=rgba16f format.gradient=r16f"},
    {ET_BUFFER_GRADIENT, BUFFER(DEPTH), "edges.sources=depth edges.depth=raw"},
    {ET_BUFFER_BLURRED, BUFFER(SILHOUETTE), "blur.radius=2 format.blurred=rgba32f"},
    {ET_BUFFER_AO_BLURRED, BUFFER(AO), "ssao.samples=8 format.ao=r16f format.ao_blurred=r32f"},
    {ET_BUFFER_LIT, SURFACE | BUFFER(ALBEDO), "lighting.ao=none format.lit=rgba16f"},
    {ET_BUFFER_RIM, SURFACE, "rim.width=0.8 rim.softness=0.6 format.rim=rgba32f"},
    {ET_BUFFER_FINAL, BUFFER(LIT) | BUFFER(RIM), "outline=rim lighting.ao=none format.final=rgba32f"},
    {ET_BUFFER_DISTANCE, BUFFER(SILHOUETTE), "silhouette.samples=4"},
};

TEST_EACH(a_linear_sampler_may_miss_a_centre_by_rounding_but_not_by_a_twentieth_of_a_texel,
          ET_COUNT_OF(passes))
{
    char settings[ET_MAX_SENTENCE_BYTES];
    (void)snprintf(settings, sizeof settings, "size=96x54 %s", passes[turn].settings);
    capture taken = capture_room(settings, (uint64_t)turn, false, passes[turn].inputs);
    test_random random = {(uint64_t)turn};
    for (int is_wrong = 0; is_wrong < 2; is_wrong++) {
        et_images read = {0};
        ET_EACH_BUFFER (input, passes[turn].inputs)
            read.of[input] =
                read_off_centre(&taken.images.of[input], is_wrong ? 0.05 : 3 * 0x1p-23 * 96, &random);
        compute_from(&taken, read, "", passes[turn].output);
        if (is_wrong)
            EXPECT(count_outside(&taken, passes[turn].output) > 20, "%s: a shifted read passes", settings);
        else
            expect_legal(&taken, settings);
    }
    capture_free(&taken);
}

/* Occlusion at half size is enlarged by a LINEAR sampler. Neighbours differ by at most 16 steps, so that the
 * error of the coordinate cannot hide the rounding. */
TEST_EACH(a_filtered_value_may_be_rounded_to_the_format_but_not_three_steps_off, 5)
{
    static const et_format formats[] = {ET_FORMAT_R16F, ET_FORMAT_R16, ET_FORMAT_RGB10A2,
                                        ET_FORMAT_RGBA8_SRGB, ET_FORMAT_R11G11B10F};
    const et_format_info *format = et_format_describe(formats[turn]);
    capture taken = capture_room(
        "size=48x32 ssao.size=24x16 lighting.ao=raw lighting.ao_filter=linear lighting.ambient=8 "
        "format.lit=rgba32f",
        1, true, SURFACE | BUFFER(ALBEDO));
    const et_image ao = taken.images.of[ET_BUFFER_AO] = image_new(24, 16, formats[turn]);
    const double step = et_texel_step(format, 0, 0.5);
    test_random random = {(uint64_t)turn};
    for (int pixel = 0; pixel < 24 * 16; pixel++)
        image_set(&ao, pixel % 24, pixel / 24, 0.5 + step * random_below(&random, 16), 0, 0, 1);
    for (int is_wrong = 0; is_wrong < 2; is_wrong++) {
        const et_image rounded = image_new(48, 32, formats[turn]);
        for (int pixel = 0; pixel < 48 * 32; pixel++) {
            const int x = pixel % 48, y = pixel / 48;
            double blend[4];
            bilinear(&ao, x / 2.0 - 0.25, y / 2.0 - 0.25, blend);
            image_set(&rounded, x, y, blend[0] + 3 * is_wrong * step, 0, 0, 1);
        }
        compute_from(&taken, (et_images){.of[ET_BUFFER_AO] = rounded}, "ssao.size=48x32", ET_BUFFER_LIT);
        if (is_wrong)
            EXPECT(count_outside(&taken, ET_BUFFER_LIT) > 48 * 32 / 2, "%s: three steps off passes",
                   format->name);
        else
            ck_assert_uint_eq(count_outside(&taken, ET_BUFFER_LIT), 0);
    }
    capture_free(&taken);
}

/* With no outline, final is lit as it was read. */
TEST_EACH(every_srgb_code_may_decode_half_a_code_off_but_not_a_whole_one, 4)
{
    const double error = (turn % 2 ? 1 : -1) * (turn / 2 ? 1 : 0.499);
    capture taken = {.settings = settings_from("")};
    const et_image lit = taken.images.of[ET_BUFFER_LIT] = image_new(256, 1, ET_FORMAT_RGBA8_SRGB);
    const et_image final = taken.images.of[ET_BUFFER_FINAL] = image_new(256, 1, ET_FORMAT_RGBA32F);
    for (int code = 0; code < 256; code++) {
        image_set(&lit, code, 0, et_srgb_to_linear(code / 255.0), 0, 0, 1);
        image_set(&final, code, 0, et_srgb_to_linear((code + (code % 255 ? error : 0)) / 255), 0, 0, 1);
    }
    ck_assert_uint_eq(count_outside(&taken, ET_BUFFER_FINAL), turn / 2 ? 254 : 0);
    capture_free(&taken);
}

TEST(a_denormal_half_may_be_flushed_but_a_normal_one_may_not)
{
    capture taken = {.settings = settings_from("")};
    const et_image lit = taken.images.of[ET_BUFFER_LIT] = image_new(24, 1, ET_FORMAT_RGBA32F);
    const et_image final = taken.images.of[ET_BUFFER_FINAL] = image_new(24, 1, ET_FORMAT_RGBA16F);
    for (int x = 0; x < 24; x++)
        image_set(&lit, x, 0, ldexp(1.5, -x - 1), -ldexp(1.5, -x - 1), 0, 1);
    image_fill(&final, 0, 0, 0, 1);
    ck_assert_uint_eq(count_outside(&taken, ET_BUFFER_FINAL), 14);
    capture_free(&taken);
}

/* A float so large has no fraction, so llvmpipe reads the first row, which here alone hides the taps. */
TEST_EACH(a_huge_coordinate_that_repeats_may_read_any_texel, 2)
{
    capture taken = {settings_from("camera.fov=90 ssao.wrap=repeat ssao.range_check=none"), facing_wall(24)};
    const et_image *position = &taken.images.of[ET_BUFFER_POSITION];
    for (int x = 0; x < position->width; x++)
        image_set(position, x, 0, 0, 0, -1, 1);
    image_set(position, 12, 12, 0, turn ? 1e30 : -1e30, -4, 1);
    capture_compute(&taken, "", BUFFER(AO));
    EXPECT(image_get(&taken.images.of[ET_BUFFER_AO], 12, 12, 0) == 0, "the first row was not read");
    EXPECT(count_outside(&taken, ET_BUFFER_AO) == 0, "the formula's own result fails");
    capture_free(&taken);
}
