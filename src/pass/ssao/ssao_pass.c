/* The row of ssao in the table of passes. */
#include "base/fail.h"
#include "lane/variant.h"
#include "pass/draw.h"
#include "pass/ssao/ssao_lengths.h"
#include "pass/ssao/ssao_surfaces.h"

ET_DECLARE_VARIANTS(et_kernel, et_ssao);

static et_buffer_set reads(const et_pass_query *query)
{
    return query->position | et_normal_inputs(query);
}

static et_status check(const et_pass_query *query, et_error *error)
{
    const et_table *fade = &query->settings->ssao.fade;
    if (fade->rows && !(fade->values[0] < fade->values[1]))
        return ET_FAIL(error, ET_ERROR_ARGUMENT, "ssao.fade: the second distance must be beyond the first");
    return ET_OK;
}

/* As RGBA, which drivers sample faster than RGB. */
static et_status add_noise(et_draw_list *list, const et_ssao_tables *tables, et_error *error)
{
    const et_ssao_settings *ssao = &list->settings->ssao;
    const et_size size = tables->noise_size,
                  screen = ssao->noise_screen.width ? ssao->noise_screen : et_draw_size(&list->common);
    et_draw_image noise;
    ET_TRY(et_draws_make_table(list, "noise", size, ET_FORMAT_RGBA32F, &noise, error));
    float(*texels)[4] = noise.image.data;
    for (int i = 0; i < size.width * size.height; i++)
        memcpy(texels[i], tables->noise[i], sizeof tables->noise[i]);
    et_draw_bind(list, &list->common, "noise", noise, ET_FILTER_NEAREST, ssao->noise_wrap);
    const float scale[] = {(float)screen.width / (float)size.width,
                           (float)screen.height / (float)size.height};
    et_draw_set_floats(list, &list->common, "noise_scale", 2, 1, scale);
    return ET_OK;
}

static et_status add_lengths(et_draw_list *list, et_error *error)
{
    et_ssao_lengths lengths;
    ET_TRY(et_ssao_lengths_resolve(list->settings, &list->camera, &lengths, error));
    et_draw_set_floats(list, &list->common, "ssao_bias", 1, 1, &lengths.bias.value);
    et_draw_set_floats(list, &list->common, "ssao_range", 1, 1, &lengths.range.value);
    if (list->settings->ssao.fade.rows)
        et_draw_set_floats(list, &list->common, "ssao_fade", 2, 1, list->settings->ssao.fade.values);
    return ET_OK;
}

static et_status draws(et_draw_list *list, et_error *error)
{
    const et_ssao_settings *ssao = &list->settings->ssao;
    et_draw_call *draw = &list->common;
    et_ssao_tables *tables = et_draws_allocate(list, sizeof *tables);
    if (!tables)
        return ET_OUT_OF_MEMORY(error);
    ET_TRY(et_ssao_tables_resolve(list->settings, tables, error));
    et_draw_define(list, draw, "SAMPLES", tables->samples);
    et_draw_set_floats(list, draw, "kernel", 3, tables->samples, tables->kernel[0]);
    ET_TRY(add_lengths(list, error));
    const et_wrap wrap = tests_edge(ssao->wrap) ? ET_WRAP_CLAMP : ssao->wrap;
    et_draw_sample(list, draw, ET_BUFFER_POSITION, ssao->filter, wrap);
    et_draw_sample(list, draw, ET_BUFFER_NORMAL, ssao->filter, ET_WRAP_CLAMP);
    et_draw_sample(list, draw, ET_BUFFER_DEPTH, ET_FILTER_NEAREST, wrap);
    return add_noise(list, tables, error);
}

static bool samples_nearest(const et_settings *settings)
{
    return settings->ssao.filter == ET_FILTER_NEAREST;
}

static int footprint(__attribute__((unused)) const et_settings *settings)
{
    return ET_MAX_SIDE;
}

const et_pass_info et_ssao_pass = {.reads = reads,
                                   .check = check,
                                   .footprint = footprint,
                                   .read_in_place = ET_BIT(ET_BUFFER_NORMAL),
                                   .draws = draws,
                                   .samples_nearest = samples_nearest,
                                   .resamples_surfaces = true,
                                   .exact = ET_EXACT_VARIANTS(et_ssao),
                                   .range = ET_RANGE_VARIANTS(et_ssao)};
