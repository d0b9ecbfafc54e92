/* The blur's weights, and its row in the table of passes. */
#include "base/fail.h"
#include "base/float_mode.h"
#include "lane/variant.h"
#include "pass/draw.h"
#include "pass/outline.h"
#include "settings/settings.h"

#include <math.h>

ET_DECLARE_VARIANTS(et_kernel, et_blur);

static et_status check_taps(const et_blur_settings *settings, et_error *error)
{
    if (settings->weights.rows && settings->weights.rows % 2 == 0)
        return ET_FAIL(error, ET_ERROR_ARGUMENT,
                       "blur.weights has %d numbers: it needs an odd count, so that one lies on the pixel",
                       settings->weights.rows);
    if (settings->axes.count == 0)
        return ET_FAIL(error, ET_ERROR_ARGUMENT, "blur.axes is empty: for no blur, set blur.radius to 0");
    return ET_OK;
}

/* e^x for x up to 0, within about an ULP: libm's differs between systems. */
static double exponential(double x)
{
    static const double LN2_HIGH = 0x1.62e42feep-1,
                        LN2_LOW = 0x1.a39ef35793c76p-33; /* a multiple of the first is exact */
    if (x < -700)
        return 0;
    const double twos = rint(x * M_LOG2E), rest = x - twos * LN2_HIGH - twos * LN2_LOW;
    double series = 1;
    for (int power = 14; power > 0; power--)
        series = 1 + series * (rest / power);
    return ldexp(series, (int)twos);
}

static double gaussian(int offset, double sigma)
{
    return offset == 0 ? 1 : exponential(-(double)(offset * offset) / (2 * sigma * sigma));
}

void et_blur_taps_fill(const et_blur_settings *settings, et_blur_taps *taps)
{
    if (settings->weights.rows) {
        taps->radius = settings->weights.rows / 2;
        taps->is_box = false;
        memcpy(taps->weights, settings->weights.values, (size_t)settings->weights.rows * sizeof(float));
        return;
    }
    const int radius = taps->radius = settings->radius;
    taps->is_box = settings->kind == ET_BLUR_BOX;
    const double sigma = taps->is_box          ? HUGE_VAL
                         : settings->sigma > 0 ? (double)settings->sigma
                                               : radius / 2.0;
    double sum = 0;
    for (int offset = -radius; offset <= radius; offset++)
        sum += gaussian(offset, sigma);
    for (int offset = -radius; offset <= radius; offset++)
        taps->weights[radius + offset] = (float)(gaussian(offset, sigma) / sum);
}

et_status et_blur_taps_resolve(const et_settings *settings, et_blur_taps *taps, et_error *error)
{
    ET_REQUIRE(error, settings, taps);
    settings = et_settings_filled(settings, &(et_settings){0});
    ET_FLOAT_MODE_SCOPE(ET_FLUSH_DENORMALS);
    ET_TRY(et_settings_validate(settings, error));
    ET_TRY(check_taps(&settings->blur, error));
    et_blur_taps_fill(&settings->blur, taps);
    return ET_OK;
}

static et_buffer_set reads(__attribute__((unused)) const et_pass_query *query)
{
    return ET_BIT(ET_BUFFER_SILHOUETTE);
}

static et_status check(const et_pass_query *query, et_error *error)
{
    return check_taps(&query->settings->blur, error);
}

static et_status set_weights(et_draw_list *list, et_error *error)
{
    et_blur_taps taps;
    ET_TRY(et_blur_taps_resolve(list->settings, &taps, error));
    const int count = 2 * taps.radius + 1;
    float vectors[ET_MAX_BLUR_TAPS + 3] = {0};
    memcpy(vectors, taps.weights, (size_t)count * sizeof *vectors);
    et_draw_set_floats(list, &list->common, "weights", 4, et_divide_up(count, 4), vectors);
    return ET_OK;
}

static et_status draws(et_draw_list *list, et_error *error)
{
    static const char *const fragments[] = {"blur.frag", "blur_downsample.frag", NULL};
    const et_blur_settings *blur = &list->settings->blur;
    list->fragments = fragments;
    ET_TRY(set_weights(list, error));
    et_draw_image source = list->buffers[ET_BUFFER_SILHOUETTE];
    if (blur->downsample > 1) {
        et_draw_call draw = list->common;
        draw.fragment = "blur_downsample.frag";
        draw.targets[0].image.name = "downsampled";
        et_draws_add(list, &draw);
        source = draw.targets[0].image;
    }
    for (int i = 0; i < blur->axes.count; i++) {
        const bool along_x = blur->axes.items[i] == ET_BLUR_ALONG_X;
        et_draw_call draw = list->common;
        if (i + 1 < blur->axes.count)
            draw.targets[0].image.name = "blurred_once";
        et_draw_define(list, &draw, "SOURCE_CHANNELS", et_format_describe(source.image.format)->channels);
        et_draw_set_floats(list, &draw, "direction", 2, 1, (const float[]){(float)along_x, (float)!along_x});
        et_draw_bind(list, &draw, "source", source, ET_FILTER_NEAREST, ET_WRAP_CLAMP);
        et_draws_add(list, &draw);
        source = draw.targets[0].image;
    }
    return ET_OK;
}

static int footprint(const et_settings *settings)
{
    const et_blur_settings *blur = &settings->blur;
    return ((blur->weights.rows ? blur->weights.rows / 2 : blur->radius) + 1) * blur->downsample;
}

const et_pass_info et_blur_pass = {.reads = reads,
                                   .check = check,
                                   .footprint = footprint,
                                   .draws = draws,
                                   .exact = ET_EXACT_VARIANTS(et_blur),
                                   .range = ET_RANGE_VARIANTS(et_blur)};
