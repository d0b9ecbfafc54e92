/* The edges pass's row in the table of passes. */
#include "base/fail.h"
#include "lane/variant.h"
#include "pass/draw.h"
#include "pass/outline.h"
#include "pass/surface.h"

ET_DECLARE_VARIANTS(et_kernel, et_edges);

float et_edge_far_distance(const et_settings *settings, const et_camera *camera)
{
    const float limit = 1e18f;
    const lane z = view_z_from_depth(&(et_pass_call){.settings = settings, .camera = *camera},
                                     lane_const(camera->far_depth));
    const float distance = lane_lower(z)[0] * -camera->toward_eye;
    /* Rounding can put an infinite far plane on either side of the eye. */
    return fabsf(distance) < limit && (distance > 0 || !et_camera_is_perspective(camera)) ? distance : limit;
}

static et_buffer_set reads(const et_pass_query *query)
{
    const et_edges_settings *settings = &query->settings->edges;
    const et_buffer_set of_source[] = {ET_BIT(ET_BUFFER_DEPTH), et_normal_inputs(query),
                                       ET_BIT(ET_BUFFER_ALBEDO), ET_BIT(ET_BUFFER_SECTION)};
    et_buffer_set inputs = 0;
    for (int i = 0; i < settings->sources.count; i++)
        inputs |= of_source[settings->sources.items[i]];
    if (!(query->wanted & ET_BIT(ET_BUFFER_EDGES)))
        return inputs;
    if (settings->grazing != ET_GRAZING_NONE && et_list_contains(&settings->sources, ET_EDGE_DEPTH))
        inputs |= et_normal_inputs(query);
    return inputs | (settings->debug || et_scene_outlined_alike(query->scene) ? 0 : ET_BIT(ET_BUFFER_ID));
}

static et_status check(const et_pass_query *query, et_error *error)
{
    if (query->settings->edges.sources.count == 0)
        return ET_FAIL(error, ET_ERROR_ARGUMENT,
                       "edges.sources is empty: edges need at least one of depth, normal, color and section");
    return et_check_stage_format("edges.luminance_format", query->settings->edges.luminance_format, error);
}

static void add_draws_through_luminance(et_draw_list *list)
{
    static const char *const fragments[] = {"edges.frag", "edges_luminance.frag", NULL};
    list->fragments = fragments;
    const et_draw_image luminance =
        et_draw_temporary("luminance", list->size, list->settings->edges.luminance_format);
    et_draw_call first = list->common, second = list->common;
    first.fragment = fragments[1];
    memset(first.targets, 0, sizeof first.targets);
    first.targets[0].image = luminance;
    et_draws_add(list, &first);
    et_draw_bind(list, &second, "albedo", luminance, ET_FILTER_NEAREST, ET_WRAP_CLAMP);
    et_draws_add(list, &second);
}

static et_status draws(et_draw_list *list, et_error *error)
{
    const float far_distance = et_edge_far_distance(list->settings, &list->camera);
    et_draw_set_floats(list, &list->common, "far_distance", 1, 1, &far_distance);
    ET_TRY(et_draws_add_palette(list, list->settings->edges.color, error));
    const bool is_stored = et_edges_store_luminance(&list->settings->edges);
    et_draw_define(list, &list->common, "LUMINANCE_IS_STORED", is_stored);
    if (is_stored)
        add_draws_through_luminance(list);
    return ET_OK;
}

static int footprint(const et_settings *settings)
{
    return settings->edges.thickness + et_max(et_normal_reach(settings), 1);
}

const et_pass_info et_edges_pass = {.reads = reads,
                                    .check = check,
                                    .footprint = footprint,
                                    .draws = draws,
                                    .exact = ET_EXACT_VARIANTS(et_edges),
                                    .range = ET_RANGE_VARIANTS(et_edges)};
