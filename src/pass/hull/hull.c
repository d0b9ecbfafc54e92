/* Draws the outlined objects again, with their vertices pushed outward, into a layer. */
#include "pass/hull/hull.h"

#include "raster/vertex_inl.h"

/* vertex_normal or vertex_color, whichever hull.mode reads. Baked normals, and those of flat faces, count as
 * vertex_normal. */
ET_INLINE void attributes_fetch(const et_hull_settings *hull, const et_placed_draw *placed,
                                const vertex_indices *indices, const lane3 positions[3], lane3 attributes[3])
{
    const et_mesh *mesh = &placed->draw->mesh;
    if (placed->baked) {
        vertex_indices in_range;
        for (size_t part = 0; part < VERTICES_A_VECTOR; part += ET_LANES)
            vint_store(in_range.of + part,
                       (vint)((vuint)vint_load(indices->of + part) - placed->baked_vertices.first));
        stream_fetch3((et_stream){placed->baked, 0}, 3, placed->baked_vertices.count, &in_range, attributes);
    } else if (hull->mode == ET_HULL_NORMAL) {
        normals_fetch(mesh, indices, positions, attributes);
    } else if (hull->mode == ET_HULL_VERTEX_COLOR) {
        stream_fetch3(mesh->colors, 4, mesh->vertex_count, indices, attributes);
    } else {
        attributes[0] = attributes[1] = attributes[2] = lane3_splat(lane_const(0));
    }
}

/* hull.vert, from here to et_hull_position. */
ET_INLINE lane3 direction_of(const et_hull_settings *hull, lane3 position, lane3 attribute)
{
    if (hull->mode == ET_HULL_SCALE)
        return position;
    if (hull->mode == ET_HULL_POSITION)
        return unit_or_zero(position);
    return hull->mode == ET_HULL_NORMAL || hull->signed_colors ? attribute : lane3_remap(attribute, 2, -1);
}

ET_INLINE lane4 moved_in_object_space(const et_vertex_stage *stage, const et_placed_draw *placed,
                                      lane3 position, lane3 direction)
{
    const lane3 moved = lane3_add(position, lane3_scale(direction, stage->hull->width));
    return point_project(stage, point_transform(&placed->model_view, moved));
}

ET_INLINE lane4 moved_in_world_space(const et_vertex_stage *stage, const et_placed_draw *placed,
                                     lane3 position, lane3 direction)
{
    const lane3 step =
        lane3_scale(unit_or_zero(lane3_rotate(&placed->direction, direction)), stage->hull->width);
    const lane3 moved = lane3_add(point_transform(&placed->draw->model, position), step);
    return point_project(stage, point_transform(&stage->view, moved));
}

/* unit_or_zero(along).xy / frame_size: a step of half a pixel in NDC. */
ET_INLINE lane3 step_on_screen(const et_vertex_stage *stage, const et_placed_draw *placed, lane3 direction)
{
    const float width = (float)stage->size.width, height = (float)stage->size.height;
    lane3 along = lane3_rotate(&stage->view_projection, lane3_rotate(&placed->direction, direction));
    along.x = lane_scale(along.x, stage->hull->correct_aspect ? width / height : 1);
    const lane factor = unit_factor(lane_add(lane_square(along.y), lane_square(along.x)));
    return (lane3){lane_div(lane_mul(along.x, factor), lane_const(width)),
                   lane_div(lane_mul(along.y, factor), lane_const(height)), lane_const(0)};
}

/* clip.xy += step * clip.w * hull_width * 2 */
ET_INLINE lane4 moved_in_clip_space(const et_vertex_stage *stage, const et_placed_draw *placed,
                                    lane3 position, lane3 step)
{
    const lane4 clip = point_project(stage, point_transform(&placed->model_view, position));
    const lane3 shift = lane3_scale(lane3_scale(lane3_times(step, clip.w), stage->hull->width), 2);
    return (lane4){{lane_add(clip.xyz.x, shift.x), lane_add(clip.xyz.y, shift.y), clip.xyz.z}, clip.w};
}

void ET_VARIANT(et_hull_position)(const et_vertex_stage *stage, const et_placed_draw *placed,
                                  const vertex_indices *indices, clip_positions *restrict clip)
{
    const et_hull_space space = stage->hull->space;
    lane3 positions[3], attributes[3], directions[3];
    positions_fetch(&placed->draw->mesh, indices, positions);
    attributes_fetch(stage->hull, placed, indices, positions, attributes);
    ET_UNROLL
    for (int corner = 0; corner < 3; corner++) {
        directions[corner] = direction_of(stage->hull, positions[corner], attributes[corner]);
        if (space == ET_HULL_CLIP_SPACE)
            directions[corner] = step_on_screen(stage, placed, directions[corner]);
    }
    ET_UNROLL
    for (int corner = 0; corner < 3; corner++) {
        if (space == ET_HULL_OBJECT_SPACE)
            clip->of[corner] = moved_in_object_space(stage, placed, positions[corner], directions[corner]);
        else if (space == ET_HULL_WORLD_SPACE)
            clip->of[corner] = moved_in_world_space(stage, placed, positions[corner], directions[corner]);
        else
            clip->of[corner] = moved_in_clip_space(stage, placed, positions[corner], directions[corner]);
    }
}

/* color and uv, which only an alpha mask needs. */
static void hull_varyings(const et_vertex_stage *stage, const et_placed_draw *placed,
                          __attribute__((unused)) unsigned needs, const vertex_indices *indices,
                          vertex_varyings *varyings)
{
    clip_positions clip;
    ET_VARIANT(et_hull_position)(stage, placed, indices, &clip);
    for (int corner = 0; corner < 3; corner++)
        varyings->w[corner] = clip.of[corner].w.value;
    varyings->present = 0;
    varyings_copy_albedo(placed->draw, indices, varyings);
}

ET_INLINE vmask shows_outlined_object(const et_pass_call *call, lane_place at)
{
    const char *address = pixel_address(et_call_image(call, ET_BUFFER_ID), at.x, at.y, sizeof(uint32_t));
    const vint ids = words_load(address, sizeof(uint32_t), at.count).word[0], none = {0};
    vmask outlined = mask_first(0);
    for (unsigned left = mask_bits(mask_not(vint_equal(ids, none))); left;) {
        const uint32_t id = (uint32_t)ids[__builtin_ctz(left)];
        const vmask same = vint_equal(ids, vint_splat((int32_t)id));
        left &= ~mask_bits(same);
        if (id > call->scene->draw_count || call->scene->draws[id - 1].outlined)
            outlined = mask_or(outlined, same);
    }
    return outlined;
}

/* Where hull.frag discards. */
ET_INLINE vmask is_discarded(const hull_job *job, lane_place at)
{
    const et_hull_settings *hull = &job->call->settings->hull;
    if (hull->visibility != ET_VISIBILITY_VISIBLE)
        return mask_not(vint_equal(centres_load(&job->centres, at), vint_splat(ET_CENTRE_EMPTY)));
    return hull->mask == ET_HULL_MASK_STENCIL ? shows_outlined_object(job->call, at) : mask_first(0);
}

/* A fragment passes where its key is less. So adding 1 lets a tie pass, and the least key discards. */
void ET_VARIANT(et_hull_start_depths)(const hull_job *job, et_tile *tile)
{
    const et_visibility visibility = job->call->settings->hull.visibility;
    const et_rect area = tile->area;
    ET_EACH_PLACE (at, area) {
        const vint keys = visibility == ET_VISIBILITY_ALWAYS ? vint_splat(INT32_MAX)
                                                             : scene_depth_keys(job->call, &job->raster, at) +
                                                                   (visibility == ET_VISIBILITY_VISIBLE);
        tile_store(tile->depths, at, vint_select(is_discarded(job, at), vint_splat(INT32_MIN), keys));
    }
}

static void draw_tile(const void *shared, et_tile *tile)
{
    const hull_job *job = shared;
    ET_VARIANT(et_tile_clear)(tile, INT32_MIN);
    ET_VARIANT(et_hull_start_depths)(job, tile);
    ET_VARIANT(et_tile_cover)(tile, 0);
    ET_EACH_PLACE (at, tile->area)
        pixel_store(&job->call->buffers[ET_BUFFER_HULL], ET_FORMAT_RGBA8, at,
                    palette_gather(job->colors, tile_load(tile->owners, at)));
}

static et_status find_colors(hull_job *job, et_error *error)
{
    const et_scene *scene = job->call->scene;
    job->colors = palette_allocate(job->call->context, scene->draw_count);
    if (!job->colors)
        return ET_OUT_OF_MEMORY(error);
    memset(job->colors[0], 0, sizeof job->colors[0]);
    for (size_t i = 0; i < scene->draw_count; i++)
        et_hull_color(job->call->settings, &scene->draws[i], job->colors[i + 1]);
    return ET_OK;
}

ET_KERNEL(et_hull)
{
    const et_hull_settings *hull = &call->settings->hull;
    et_raster_request request = raster_request_of(call, true);
    request.shaders = (et_shaders){ET_VARIANT(et_hull_position), hull_varyings,
                                   hull->cutouts ? ET_VARIANT(et_alpha_mask) : NULL};
    request.only_outlined = request.has_costly_vertices = true;
    request.cull = hull->mask == ET_HULL_MASK_CULL ? ET_CULL_FRONT : ET_CULL_NONE;
    request.greater_is_nearer ^= hull->visibility == ET_VISIBILITY_HIDDEN;
    request.winner = hull->mask == ET_HULL_MASK_CULL && hull->visibility == ET_VISIBILITY_VISIBLE
                         ? ET_WINNER_NEAREST_LATEST
                         : ET_WINNER_FIRST;
    hull_job job = {.call = call};
    ET_TRY(et_raster_prepare(&request, &job.raster, error));
    ET_TRY(find_colors(&job, error));
    if (hull->visibility != ET_VISIBILITY_VISIBLE)
        ET_TRY(ET_VARIANT(et_outlined_centres)(call, ET_VISIBILITY_ALWAYS, &job.centres, error));
    ET_TRY_SHORTCUT(et_hull_fast, &job);
    et_raster_each_tile(&job.raster, 10, draw_tile, &job);
    return ET_OK;
}
