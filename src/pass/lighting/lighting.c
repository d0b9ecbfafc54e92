/* Runs the formula of lighting_formula.h over the frame. */
#include "pass/lighting/lighting_formula.h"

ET_TILE_FUNCTION(light_tile, lighting_main)

ET_KERNEL(et_lighting)
{
    _Static_assert(sizeof(point_light) == ET_LIGHT_COLUMNS * sizeof(float), "a light is a row of the table");
    const int count = call->settings->lighting.lights.rows;
    point_light *lights = et_scratch(call->context, (size_t)count * sizeof *lights);
    if (!lights)
        return ET_OUT_OF_MEMORY(error);
    for (int i = 0; i < count; i++) {
        float row[ET_LIGHT_COLUMNS];
        et_light_in_view(call->settings, &call->camera, i, row);
        memcpy(&lights[i], row, sizeof row);
    }
    const lighting_uniforms uniforms = {call, lights};
#if ET_RANGE
    ET_TRY_SHORTCUT(et_lighting_range_fast, &uniforms);
#else
    ET_TRY_SHORTCUT(et_lighting_estimate, &uniforms);
#endif
    ET_TRY_SHORTCUT(et_lighting_fast, &uniforms);
    et_for_each_output_tile(call, band_tiling(et_call_image(call, ET_BUFFER_LIT), 1.0 + count), light_tile,
                            &uniforms);
    return ET_OK;
}
