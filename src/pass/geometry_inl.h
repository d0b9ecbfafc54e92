/* What the passes that draw the scene share: the state of their draws, and the depth buffer. */
#ifndef ET_PASS_GEOMETRY_INL_H
#define ET_PASS_GEOMETRY_INL_H

#include "pass/surface.h"
#include "raster/fragment_inl.h"

/* gbuffer.vert and fragment.glsl, which the silhouette is drawn with too. */
ET_DECLARE_VARIANTS(et_position_shader, et_gbuffer_position);
ET_DECLARE_VARIANTS(et_varyings_shader, et_gbuffer_varyings);
ET_DECLARE_VARIANTS(et_mask_shader, et_alpha_mask);

/* Every draw with those shaders, no culling, and the nearest fragment, at the precision of the call's depth
 * buffer. */
ET_INLINE et_raster_request raster_request_of(const et_pass_call *call, bool is_hull)
{
    const et_image *depth = et_call_image(call, ET_BUFFER_DEPTH);
    return (et_raster_request){
        .context = call->context,
        .scene = call->scene,
        .stage = et_vertex_stage_make(call->settings, &call->camera, call->size, is_hull),
        .shaders = {ET_VARIANT(et_gbuffer_position), ET_VARIANT(et_gbuffer_varyings),
                    ET_VARIANT(et_alpha_mask)},
        .takes_shortcuts = !ET_FIRST_VARIANT, /* as with ET_TRY_SHORTCUT */
        .depth_format = et_depth_test_format(call->settings, depth->data ? depth->format : ET_FORMAT_NONE),
        .greater_is_nearer = call->settings->depth.reversed};
}

ET_INLINE bool is_bound(const et_pass_call *call, et_buffer buffer)
{
    return et_call_image(call, buffer)->data != NULL;
}

ET_INLINE void pixel_store(const et_slot *target, et_format usual, lane_place at, vpixel pixel)
{
    pixels_store(&target->image, usual, at.x, at.y, at.count, pixel, target->conversion);
}

ET_INLINE void integers_store(const et_slot *target, lane_place at, vint values)
{
    const int bytes = et_formats[target->image.format].bytes;
    words_store(pixel_address(&target->image, at.x, at.y, bytes), bytes, at.count, (vwords){{values}});
}

/* Stores the depth that these keys stand for, or depth_as_color() of fragment.glsl. Only linear depth needs
 * `view_z`. */
ET_INLINE void depth_store(const et_pass_call *call, const et_raster_request *request, vint keys,
                           vmask covered, vfloat view_z, const et_slot *target, lane_place at)
{
    const vint code = keys ^ -(int32_t)request->greater_is_nearer;
    if (request->depth_format != ET_FORMAT_R32F) {
        integers_store(target, at, code);
        return;
    }
    vfloat depth = (vfloat)code;
    if (call->settings->depth.encoding == ET_DEPTH_LINEAR)
        depth = vec_select(covered, view_z * -call->camera.toward_eye,
                           vec_splat(et_gbuffer_clear_depth(call->settings, &call->camera)));
    pixel_store(target, ET_FORMAT_R32F, at, (vpixel){{depth, depth, depth, vec_splat(1)}});
}

/* scene_window_depth() of window_depth.glsl, as keys of the raster. */
ET_INLINE vint scene_depth_keys(const et_pass_call *call, const et_raster *raster, lane_place at)
{
    const et_slot *slot = &call->buffers[ET_BUFFER_DEPTH];
    const depth_scale scale = depth_scale_of(raster);
    if (scale.largest_code != 0) {
        const int bytes = et_formats[slot->image.format].bytes;
        const vint code = words_load(pixel_address(&slot->image, at.x, at.y, bytes), bytes, at.count).word[0];
        return (code & (int32_t)scale.largest_code) ^ scale.flip;
    }
    const lane stored = lane_load(slot, ET_FORMAT_R32F, at).xyz.x;
    const et_depth_settings *settings = &call->settings->depth;
    if (settings->encoding == ET_DEPTH_WINDOW)
        return depth_key(&scale, stored.value);
    const float(*p)[4] = call->camera.projection.column;
    const lane z = view_z_from_depth(call, stored);
    const lane ndc = lane_div(lane_remap(z, p[2][2], p[3][2]), lane_remap(z, p[2][3], p[3][3]));
    const lane window = settings->range == ET_DEPTH_ZERO_TO_ONE ? ndc : lane_remap(ndc, 0.5f, 0.5f);
    return depth_key(
        &scale,
        lane_select(depth_is_background(call, stored), lane_const(settings->reversed ? 0 : 1), window).value);
}

/* What lies at the centre of a pixel: no outlined object, or one whose nearest surface is or is not shown. */
enum {
    ET_CENTRE_EMPTY,
    ET_CENTRE_SHOWN,
    ET_CENTRE_NOT_SHOWN
};

/* Makes an r8 image of those, in scratch memory. */
typedef et_status et_centres_function(const et_pass_call *call, et_visibility visibility, et_image *centres,
                                      et_error *error);
ET_DECLARE_VARIANTS(et_centres_function, et_outlined_centres);

ET_INLINE vint centres_load(const et_image *centres, lane_place at)
{
    return vint_load_u8(pixel_address(centres, at.x, at.y, 1)); /* rows are padded to whole vectors */
}

#endif
