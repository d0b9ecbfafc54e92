/* Draws the scene into position, normal, albedo, depth, id and section. */
#include "pass/gbuffer/gbuffer.h"
#include "pass/gbuffer/encoding_inl.h"
#include "raster/vertex_inl.h"

/* gbuffer.vert: gl_Position. */
void ET_VARIANT(et_gbuffer_position)(const et_vertex_stage *stage, const et_placed_draw *placed,
                                     const vertex_indices *indices, clip_positions *restrict clip)
{
    lane3 positions[3];
    positions_fetch(&placed->draw->mesh, indices, positions);
    ET_UNROLL
    for (int corner = 0; corner < 3; corner++)
        clip->of[corner] = point_project(stage, point_transform(&placed->model_view, positions[corner]));
}

ET_INLINE void varyings_set(vertex_varyings *varyings, int first, int corner, lane3 value)
{
    varyings->of[first][corner] = value.x.value;
    varyings->of[first + 1][corner] = value.y.value;
    varyings->of[first + 2][corner] = value.z.value;
    varyings->present |= 7U << first;
}

/* gbuffer.vert: position, normal, color and uv. */
void ET_VARIANT(et_gbuffer_varyings)(const et_vertex_stage *stage, const et_placed_draw *placed,
                                     unsigned needs, const vertex_indices *indices, vertex_varyings *varyings)
{
    const et_mesh *mesh = &placed->draw->mesh;
    lane3 positions[3], normals[3];
    positions_fetch(mesh, indices, positions);
    varyings->present = 0;
    ET_UNROLL
    for (int corner = 0; corner < 3; corner++) {
        const lane3 in_view = point_transform(&placed->model_view, positions[corner]);
        varyings->w[corner] = point_project(stage, in_view).w.value;
        if (needs & ET_NEEDS_POSITION)
            varyings_set(varyings, ET_VARYING_POSITION, corner, in_view);
    }
    if (needs & ET_NEEDS_NORMAL) {
        normals_fetch(mesh, indices, positions, normals);
        ET_UNROLL
        for (int corner = 0; corner < 3; corner++)
            varyings_set(varyings, ET_VARYING_NORMAL, corner,
                         lane3_rotate(&placed->direction, normals[corner]));
    }
    if (needs & ET_NEEDS_ALBEDO)
        varyings_copy_albedo(placed->draw, indices, varyings);
}

static vpixel albedo_at(const et_pass_call *call, const et_raster *raster, const fragments *in)
{
    unsigned reads = 0;
    ET_EACH_BIT (i, mask_bits(vint_less(vint_splat(0), in->id)))
        reads |= albedo_reads(&call->scene->draws[in->id[i] - 1]);
    albedo_varyings varyings = {0};
    if (raster->request.needs)
        albedo_varyings_find(in, in->mix, reads, 0, &varyings);
    vpixel albedo = cleared_pixel(call, ET_BUFFER_ALBEDO);
    albedo_of_draws(raster, in->id, &varyings, &albedo);
    return albedo;
}

static vint section_of(const et_raster_request *request, const fragments *in)
{
    if (request->needs & ET_NEEDS_VERTEX_SECTION)
        return fragments_vertex_section(in, in->mix);
    vint section = {0};
    ET_EACH_BIT (i, mask_bits(vint_less(vint_splat(0), in->id)))
        section[i] = (int32_t)et_draw_section(request->scene, (size_t)in->id[i] - 1);
    return section;
}

/* gbuffer.frag, for the fragments that won the depth test. The other pixels get the cleared values. */
static void shade(const et_pass_call *call, const et_tile *tile, lane_place at)
{
    const et_raster_request *request = &tile->raster->request;
    const et_slot *out = call->buffers;
    fragments in;
    fragments_at(tile, at, &in);
    lane3 position = lane3_splat(lane_const(0));
    if (request->needs & ET_NEEDS_POSITION)
        position = fragments_varying3(&in, in.mix, ET_VARYING_POSITION);

    if (is_bound(call, ET_BUFFER_POSITION)) {
        lane4 texel;
        position_texels(call->settings, &call->camera, &position, 1, &texel);
        pixel_store(&out[ET_BUFFER_POSITION], ET_FORMAT_RGBA16F, at,
                    texel_or_cleared(texel, in.id, cleared_pixel(call, ET_BUFFER_POSITION)));
    }
    if (request->needs & ET_NEEDS_NORMAL) {
        const lane3 unit = lane3_normalize(fragments_facing_normal(&in, in.mix));
        const lane3 normal = encoded(call->settings->normal.encoding, unit);
        pixel_store(&out[ET_BUFFER_NORMAL], ET_FORMAT_RGBA16F, at,
                    opaque_or_cleared(normal, in.id, cleared_pixel(call, ET_BUFFER_NORMAL)));
    }
    if (is_bound(call, ET_BUFFER_ALBEDO))
        pixel_store(&out[ET_BUFFER_ALBEDO], ET_FORMAT_RGBA8, at, albedo_at(call, tile->raster, &in));
    if (is_bound(call, ET_BUFFER_DEPTH))
        depth_store(call, request, tile_load(tile->depths, at), vint_less(vint_splat(0), in.id),
                    position.z.value, &out[ET_BUFFER_DEPTH], at);
    if (is_bound(call, ET_BUFFER_ID))
        integers_store(&out[ET_BUFFER_ID], at, in.id);
    if (is_bound(call, ET_BUFFER_SECTION))
        integers_store(&out[ET_BUFFER_SECTION], at, section_of(request, &in));
}

static void draw_tile(const void *call, et_tile *tile)
{
    ET_VARIANT(et_tile_clear)(tile, depth_key_of_far(tile->raster));
    ET_VARIANT(et_tile_cover)(tile, 0);
    ET_EACH_PLACE (at, tile->area)
        shade(call, tile, at);
}

static unsigned needs_of(const et_pass_call *call)
{
    const et_settings *settings = call->settings;
    const bool has_linear_depth =
        is_bound(call, ET_BUFFER_DEPTH) && settings->depth.encoding == ET_DEPTH_LINEAR;
    const bool has_vertex_sections =
        is_bound(call, ET_BUFFER_SECTION) && settings->gbuffer.section == ET_SECTION_VERTEX_COLOR;
    return (is_bound(call, ET_BUFFER_POSITION) || has_linear_depth ? ET_NEEDS_POSITION : 0U) |
           (is_bound(call, ET_BUFFER_NORMAL) ? ET_NEEDS_NORMAL : 0U) |
           (is_bound(call, ET_BUFFER_ALBEDO) ? ET_NEEDS_ALBEDO : 0U) |
           (has_vertex_sections ? ET_NEEDS_VERTEX_SECTION : 0U);
}

ET_KERNEL(et_gbuffer)
{
    et_raster_request request = raster_request_of(call, false);
    request.cull = call->settings->raster.cull;
    request.needs = needs_of(call);
    et_raster raster;
    ET_TRY(et_raster_prepare(&request, &raster, error));
    ET_TRY_SHORTCUT(et_gbuffer_fast, call, &raster);
    et_raster_each_tile(&raster, 50, draw_tile, call);
    return ET_OK;
}
