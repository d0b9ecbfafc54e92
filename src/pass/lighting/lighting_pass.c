/* The row of lighting in the table of passes. */
#include "base/fail.h"
#include "lane/variant.h"
#include "pass/draw.h"

ET_DECLARE_VARIANTS(et_kernel, et_lighting);

static et_buffer_set reads(const et_pass_query *query)
{
    static const et_buffer_set ao[] = {
        [ET_AO_BLURRED] = ET_BIT(ET_BUFFER_AO_BLURRED), [ET_AO_RAW] = ET_BIT(ET_BUFFER_AO), [ET_AO_NONE] = 0};
    return query->position | et_normal_inputs(query) | ET_BIT(ET_BUFFER_ALBEDO) |
           ao[query->settings->lighting.ao];
}

static et_status draws(et_draw_list *list, et_error *error)
{
    const et_settings *settings = list->settings;
    const int count = settings->lighting.lights.rows;
    et_draw_call *draw = &list->common;
    float(*lights)[ET_LIGHT_COLUMNS] = et_draws_allocate(list, (size_t)count * sizeof *lights);
    if (!lights)
        return ET_OUT_OF_MEMORY(error);
    for (int i = 0; i < count; i++) {
        float row[ET_LIGHT_COLUMNS];
        et_light_in_view(settings, &list->camera, i, row);
        const float two_vectors[] = {row[0], row[1], row[2], row[6], row[3], row[4], row[5], row[7]};
        memcpy(lights[i], two_vectors, sizeof two_vectors);
    }
    et_draw_define(list, draw, "LIGHTS", count);
    et_draw_set_floats(list, draw, "lights", 4, 2 * count, lights[0]);
    et_draw_sample(list, draw, ET_BUFFER_AO, settings->lighting.ao_filter, ET_WRAP_CLAMP);
    et_draw_sample(list, draw, ET_BUFFER_AO_BLURRED, settings->lighting.ao_filter, ET_WRAP_CLAMP);
    return ET_OK;
}

/* Normals may come from neighbours, and a filter may take in some of theirs. */
static int footprint(const et_settings *settings)
{
    return et_max(et_normal_reach(settings), settings->lighting.ao_filter != ET_FILTER_NEAREST);
}

const et_pass_info et_lighting_pass = {.reads = reads,
                                       .draws = draws,
                                       .footprint = footprint,
                                       .resamples_surfaces = true,
                                       .exact = ET_EXACT_VARIANTS(et_lighting),
                                       .range = ET_RANGE_VARIANTS(et_lighting)};
