/* Runs the draws of ao_blur_formula.h. */
#include "pass/ao_blur/ao_blur_formula.h"
#include "pass/stage.h"

ET_TILE_FUNCTION(blur_tile, ao_blur_main)

static et_status run_draw(const ao_blur_draw *draw, __attribute__((unused)) et_error *error)
{
    ET_TRY_SHORTCUT(et_ao_blur_fast, draw);
    et_for_each_output_tile(
        draw->call, band_tiling(&draw->target->image, draw->taps.width * draw->taps.height), blur_tile, draw);
    return ET_OK;
}

ET_KERNEL(et_ao_blur)
{
    const et_ao_blur_settings *settings = &call->settings->ao_blur;
    const et_slot *ao = &call->buffers[ET_BUFFER_AO], *blurred = &call->buffers[ET_BUFFER_AO_BLURRED];
    if (settings->draws == ET_AO_BLUR_SQUARE)
        return run_draw(&(ao_blur_draw){call, ao, blurred, {settings->size, settings->size}}, error);

    et_slot between;
    ET_TRY(stage_make(call, ao, settings->format ? settings->format : blurred->image.format,
                      et_image_size(&blurred->image), &between, error));
    const et_size row = {settings->size, 1}, column = {1, settings->size};
    const bool x_is_first = settings->draws == ET_AO_BLUR_X_THEN_Y;
    et_pass_call first = *call;
    first.trace = NULL;
    ET_TRY(call_add_margin(&first, &between, x_is_first ? column : row, error));
    ET_TRY(run_draw(&(ao_blur_draw){&first, ao, &between, x_is_first ? row : column}, error));
    return run_draw(&(ao_blur_draw){call, &between, blurred, x_is_first ? column : row}, error);
}
