/* Runs the formula of edges_formula.h over the frame, reading every tap from its buffer. */
#include "pass/edges/edges_formula.h"
#include "pass/stage.h"

ET_NOINLINE lane3 read_tap(const edge_pixel *pixel, et_edge_source source, edge_tap tap)
{
    const clamped_place place = tap_place(pixel, tap);
    return lane3_clamped(place, source_value(pixel->uniforms, source, place.at));
}

ET_INLINE lane3 source_at(const edge_pixel *pixel, et_edge_source source, edge_tap tap)
{
    return read_tap(pixel, source, tap);
}

static void note_source(const edge_pixel *pixel, et_edge_source source, lane gradient)
{
    static const char *const names[][2] = {{"depth", "depth gradient"},
                                           {"normal", "normal gradient"},
                                           {"color", "color gradient"},
                                           {"section", "section gradient"}};
    const et_pass_call *call = pixel->uniforms->call;
    for (edge_tap tap = SW; tap <= NE; tap++) {
        if (tap != CENTRE && !operator_reads(pixel->stencil, tap))
            continue;
        lane3 value = source_at(pixel, source, tap);
        if (source == ET_EDGE_SECTION)
            value.x = lane_exact(__builtin_convertvector((vuint)lane_lower(value.x), vfloat));
        lane_note_step(call, pixel->at, names[source][0], (int)tap, (const lane[]){value.x, value.y, value.z},
                       source_channels(&call->settings->edges, source));
    }
    lane_note(call, pixel->at, names[source][1], gradient);
}

static void edges_main(const edges_uniforms *uniforms, lane_place at)
{
    const et_pass_call *call = uniforms->call;
    const edge_pixel pixel = {uniforms, at, call->settings->edges.stencil, NULL};
    lane gradients[ET_EDGE_SOURCE_COUNT];
    for (et_edge_source source = 0; source < ET_EDGE_SOURCE_COUNT; source++) {
        gradients[source] = uniforms->uses[source] ? source_gradient(&pixel, source) : lane_const(0);
        if (uniforms->uses[source] && is_traced(call, at))
            note_source(&pixel, source, gradients[source]);
    }
    if (et_call_image(call, ET_BUFFER_GRADIENT)->data)
        store_gradients(&pixel, gradients);
    if (et_call_image(call, ET_BUFFER_EDGES)->data)
        store_edges(&pixel, sources_that_fire(&pixel, gradients));
}

ET_TILE_FUNCTION(edges_tile, edges_main)

typedef struct luminance_draw {
    const et_pass_call *call;
    const et_slot *target;
} luminance_draw;

/* The twin is edges_luminance.frag. */
ET_INLINE void luminance_main(const luminance_draw *draw, lane_place at)
{
    const lane3 albedo = lane_load(&draw->call->buffers[ET_BUFFER_ALBEDO], ET_FORMAT_RGBA8, at).xyz;
    lane_store_one(draw->target, ET_FORMAT_RGBA16F, at,
                   luminance_of(draw->call->settings->edges.albedo, albedo));
}

ET_TILE_FUNCTION(luminance_tile, luminance_main)

static et_status draw_luminance(const et_pass_call *call, et_slot *luminance, et_error *error)
{
    const et_edges_settings *settings = &call->settings->edges;
    const et_slot *albedo = &call->buffers[ET_BUFFER_ALBEDO];
    ET_TRY(stage_make(call, albedo, settings->luminance_format, call->size, luminance, error));
    et_pass_call first = *call;
    ET_TRY(call_add_margin(&first, luminance,
                           (et_size){settings->thickness + ET_MAX_LANES + 1, settings->thickness + 1},
                           error));
    et_for_each_output_tile(&first, band_tiling(&luminance->image, 0.5), luminance_tile,
                            &(luminance_draw){call, luminance});
    return ET_OK;
}

/* What tells the background from an object. Where gradient is checked too, that shows a wider line. */
static et_buffer_set buffers_tested_for_clear(const et_pass_call *call)
{
    if (et_call_image(call, ET_BUFFER_GRADIENT)->data)
        return 0;
    return ET_BIT(ET_BUFFER_DEPTH) | ET_BIT(ET_BUFFER_POSITION) |
           (normals_are_plain(call) ? 0 : ET_BIT(ET_BUFFER_NORMAL));
}

ET_KERNEL(et_edges)
{
    et_pass_call unfiltered = call_without_filters(call, buffers_tested_for_clear(call));
    const et_edges_settings *settings = &call->settings->edges;
    if (et_edges_store_luminance(settings))
        ET_TRY(draw_luminance(call, &unfiltered.buffers[ET_BUFFER_ALBEDO], error));
    call = &unfiltered;
    edges_uniforms uniforms = {.call = call,
                               .reach = et_edge_reach_of(settings),
                               .far_distance = et_edge_far_distance(call->settings, &call->camera)};
    for (int i = 0; i < settings->sources.count; i++)
        uniforms.uses[settings->sources.items[i]] = true;
    ET_TRY(et_palette_make(call, settings->color, &uniforms.palette, error));
    ET_TRY_SHORTCUT(et_edges_fast, &uniforms);
    const et_tiling tiling = {call->size, {ET_MAX_SIDE, 8}, 2.0 * settings->sources.count};
    et_for_each_output_tile(call, tiling, edges_tile, &uniforms);
    return ET_OK;
}
