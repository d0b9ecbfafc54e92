/* What the G-buffer's formula and its shortcuts share. */
#ifndef ET_PASS_GBUFFER_GBUFFER_H
#define ET_PASS_GBUFFER_GBUFFER_H

#include "pass/gbuffer/albedo.h"
#include "pass/geometry_inl.h"

/* Draws every tile of a raster that is prepared. */
ET_DECLARE_SHORTCUT(et_gbuffer_fast, const et_pass_call *call, const et_raster *raster);

ET_INLINE vpixel cleared_pixel(const et_pass_call *call, et_buffer buffer)
{
    float value[4];
    et_gbuffer_clear_value(call->settings, &call->camera, buffer, value);
    return pixel_splat(value);
}

/* The texel where there is a fragment. */
ET_INLINE vpixel texel_or_cleared(lane4 texel, vint ids, vpixel cleared)
{
    return pixel_select(vint_less(vint_splat(0), ids),
                        (vpixel){{texel.xyz.x.value, texel.xyz.y.value, texel.xyz.z.value, texel.w.value}},
                        cleared);
}

ET_INLINE vpixel opaque_or_cleared(lane3 value, vint ids, vpixel cleared)
{
    return texel_or_cleared((lane4){value, lane_const(1)}, ids, cleared);
}

#endif
