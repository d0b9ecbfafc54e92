/* Runs the draws of blur_formula.h, one after another. */
#include "pass/blur/blur_formula.h"

ET_TILE_FUNCTION(downsample_tile, downsample_main)
ET_TILE_FUNCTION(blur_tile, blur_main)

/* A draw before the last, whose result later taps read `margin` pixels away. */
static et_status draw_stage(blur_draw draw, et_tile_function *function, et_size margin, et_slot *stage,
                            et_error *error)
{
    ET_TRY(stage_make(draw.call, &draw.call->buffers[ET_BUFFER_SILHOUETTE], blur_stage_format(draw.call),
                      et_image_size(&draw.target->image), stage, error));
    draw.target = stage;
    et_pass_call call = *draw.call;
    ET_TRY(call_add_margin(&call, stage, margin, error));
    et_for_each_output_tile(&call, band_tiling(&stage->image, 1 + draw.taps->radius), function, &draw);
    return ET_OK;
}

ET_KERNEL(et_blur)
{
    const et_blur_settings *settings = &call->settings->blur;
    et_blur_taps taps;
    et_blur_taps_fill(settings, &taps);
    ET_TRY_SHORTCUT(et_blur_fast, call, &taps);

    blur_draw draw = {call, &taps, &call->buffers[ET_BUFFER_SILHOUETTE], &call->buffers[ET_BUFFER_BLURRED],
                      (et_blur_axis)settings->axes.items[0]};
    et_slot smaller, between;
    if (settings->downsample > 1) {
        ET_TRY(
            draw_stage(draw, downsample_tile, reach_from(&settings->axes, 0, taps.radius), &smaller, error));
        draw.source = &smaller;
    }
    if (settings->axes.count > 1) {
        ET_TRY(draw_stage(draw, blur_tile, reach_from(&settings->axes, 1, taps.radius), &between, error));
        draw.source = &between;
        draw.axis = (et_blur_axis)settings->axes.items[1];
    }
    et_for_each_output_tile(call, band_tiling(&draw.target->image, 1 + taps.radius), blur_tile, &draw);
    return ET_OK;
}
