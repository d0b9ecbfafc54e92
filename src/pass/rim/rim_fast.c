/* The rim's shortcuts. A vector is cleared as soon as it is known to hold no line: it shows no outlined
 * object, or faces the eye too squarely. The rest take the formula's own steps. Those are one long chain, so
 * two loops over a run of vectors each take half of it, which lets the CPU overlap them. */
#include "pass/outline_fast.h"
#include "pass/rim/rim_formula.h"

enum {
    RUN_VECTORS = 32
};

typedef struct rim_job {
    rim_uniforms uniforms;
    float least_base; /* a Fresnel base below this surely gives no line */
    bool is_usual;    /* position and normal are rgba16f, and need no decoding */
} rim_job;

typedef struct rim_run {
    lane base[RUN_VECTORS];
    lane_mask is_drawn[RUN_VECTORS];
} rim_run;

/* Alpha is 0 while pow(base, power) is at most 1 - width. The margin is ten times the error of pow at the
 * greatest exponent. */
static float least_base_with_line(const et_rim_settings *settings)
{
    if (settings->width >= 1 || settings->power == 0)
        return 0;
    return (float)(0.999 * pow(0.99 * (1 - (double)settings->width), 1 / (double)settings->power));
}

/* Loads a whole vector of rgba16f, and asks memory for the row above. */
ET_INLINE lane3 usual_load(const et_slot *slot, lane_place at)
{
    const int next = et_min(at.y + 1, slot->image.height - 1);
    ET_UNROLL
    for (int i = 0; i < ET_LANES; i += 8)
        __builtin_prefetch(pixel_address(&slot->image, at.x + i, next, 8));
    return lane_load(slot, ET_FORMAT_RGBA16F, (lane_place){at.x, at.y, ET_LANES}).xyz;
}

/* If `is_usual`, the run is of whole vectors. */
ET_INLINE void find_bases(const rim_job *job, et_rect pixels, bool is_usual, rim_run *run)
{
    const et_pass_call *call = job->uniforms.call;
    const et_slot positions = slot_of_format(&call->buffers[ET_BUFFER_POSITION], ET_FORMAT_RGBA16F);
    const et_slot normals = slot_of_format(&call->buffers[ET_BUFFER_NORMAL], ET_FORMAT_RGBA16F);
    const bool has_ids = et_call_image(call, ET_BUFFER_ID)->data;
    for (int x = pixels.x0, i = 0; x < pixels.x1; x += ET_LANES, i++) {
        const lane_place at = {x, pixels.y0, is_usual ? ET_LANES : et_min(ET_LANES, pixels.x1 - x)};
        run->is_drawn[i] =
            has_ids ? has_line(line_color(&job->uniforms, at)) : lane_known(mask_first(ET_LANES));
        if (!lane_any(run->is_drawn[i]))
            continue;
        surface_point surface;
        if (is_usual) {
            surface.position = usual_load(&positions, at);
            surface.is_background = lane3_is_zero(surface.position);
        } else {
            surface = surface_point_at(call, at, NULL);
        }
        run->is_drawn[i] = lane_and(run->is_drawn[i], lane_not(surface.is_background));
        if (!lane_any(run->is_drawn[i]))
            continue;
        const lane3 normal = is_usual ? usual_load(&normals, at) : surface_normal_at(call, at, NULL);
        run->base[i] = surface_fresnel_base(call, at, surface.position, normal);
    }
}

ET_INLINE void clear_place(const et_slot *layer, lane_place at)
{
    if (!ET_RANGE && layer->image.format == ET_FORMAT_RGBA8 && at.count == ET_LANES)
        vint_store(pixel_address(&layer->image, at.x, at.y, 4), vint_splat(0));
    else
        clear_layer(layer, (et_rect){at.x, at.y, at.x + at.count, at.y + 1});
}

ET_INLINE void store_run(const rim_job *job, et_rect pixels, const rim_run *run)
{
    const et_pass_call *call = job->uniforms.call;
    for (int x = pixels.x0, i = 0; x < pixels.x1; x += ET_LANES, i++) {
        const lane_place at = {x, pixels.y0, et_min(ET_LANES, pixels.x1 - x)};
        lane_mask is_drawn = run->is_drawn[i];
        /* Each pixel is cleared for itself, or its range would depend on the others in its vector. */
        if (lane_any(is_drawn))
            is_drawn = lane_and(
                is_drawn,
                lane_known(mask_not(lane_surely(lane_less(run->base[i], lane_const(job->least_base))))));
        if (!lane_any(is_drawn)) {
            clear_place(&call->buffers[ET_BUFFER_RIM], at);
            continue;
        }
        const lane alpha = rim_alpha(call, at, run->base[i]);
        store_rim(call, at, is_drawn, line_color(&job->uniforms, at), alpha);
    }
}

static void rim_tile(const void *shared, et_rect tile, __attribute__((unused)) int worker)
{
    const rim_job *job = shared;
    for (int y = tile.y0; y < tile.y1; y++)
        for (int x = tile.x0; x < tile.x1; x += RUN_VECTORS * ET_LANES) {
            const et_rect pixels = {x, y, et_min(x + RUN_VECTORS * ET_LANES, tile.x1), y + 1};
            rim_run run;
            if (job->is_usual && (pixels.x1 - x) % ET_LANES == 0)
                find_bases(job, pixels, true, &run);
            else
                find_bases(job, pixels, false, &run);
            store_run(job, pixels, &run);
        }
}

ET_SHORTCUT(et_rim_fast, const rim_uniforms *uniforms)
{
    const et_pass_call *call = uniforms->call;
    const rim_job job = {*uniforms, least_base_with_line(&call->settings->rim),
                         normals_are_plain(call) && call->settings->position_space == ET_SPACE_VIEW &&
                             et_call_image(call, ET_BUFFER_POSITION)->format == ET_FORMAT_RGBA16F &&
                             et_call_image(call, ET_BUFFER_NORMAL)->format == ET_FORMAT_RGBA16F};
    et_for_each_output_tile(call, band_tiling(et_call_image(call, ET_BUFFER_RIM), 0.8), rim_tile, &job);
    return ET_SHORTCUT_TAKEN;
}
