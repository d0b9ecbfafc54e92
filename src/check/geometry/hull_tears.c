/* Looks for a hull that comes apart. A mesh with hard edges has several vertices at one position, each with
 * its own normal, and the hull moves each its own way. That is what the shader says, so it is only a warning.
 * Every variant gives the same vertices, and few are wanted, so it calls the one that any CPU runs. */
#include "check/geometry/geometry.h"

#include "base/fail.h"
#include "check/geometry/triangle.h"
#include "frame/call.h"

#include <math.h>
#include <stdio.h>

static const double LEAST_GAP = 0.5; /* pixels */

typedef struct tear_search {
    const et_pass_call *call;
    et_block *memory;
    et_draw_list list; /* made when it is first needed, which is seldom unless there is a tear */
    et_vertex_cache cache;
    bool has_splits; /* the last mesh, whether or not they showed */
    double gap;      /* in pixels; 0 until a tear is found */
} tear_search;

/* A corner is 3 * triangle + 0, 1 or 2. */
static const float *position_of(const et_mesh *mesh, uint32_t corner)
{
    return et_stream_at(mesh->positions, 3, et_mesh_index(mesh, corner));
}

static bool are_equal(const float a[3], const float b[3])
{
    return a[0] == b[0] && a[1] == b[1] && a[2] == b[2];
}

/* What the hull moves along; absent for the normals of flat faces. */
static et_stream directions_of(const et_hull_settings *hull, const et_mesh *mesh)
{
    const et_stream colors = {mesh->colors.data, et_stream_step(mesh->colors, 4) * sizeof(float)};
    return hull->mode == ET_HULL_VERTEX_COLOR ? colors : mesh->normals;
}

/* False unless the hull's vertex has a place on the screen. */
static bool place_corner(tear_search *search, uint32_t draw, uint32_t corner, double place[2])
{
    et_triangle triangle;
    if (!et_draw_list_triangle_baseline_range(&search->list, draw, corner / 3, &search->cache, &triangle))
        return false;
    const et_window_vertex *vertex = &triangle.vertices[corner % 3];
    place[0] = vertex->x / vertex->w;
    place[1] = vertex->y / vertex->w;
    return vertex->w > 0 && vertex->z >= 0 && vertex->z <= vertex->w;
}

static bool is_in_frame(const double place[2], et_size size)
{
    return place[0] >= 0 && place[0] <= size.width && place[1] >= 0 && place[1] <= size.height;
}

/* For two corners at one position. */
static et_status measure_gap(tear_search *search, uint32_t draw, uint32_t first, uint32_t second,
                             et_error *error)
{
    const et_pass_call *call = search->call;
    const et_mesh *mesh = &call->scene->draws[draw].mesh;
    const et_stream directions = directions_of(&call->settings->hull, mesh);
    if (directions.data && are_equal(et_stream_at(directions, 3, et_mesh_index(mesh, first)),
                                     et_stream_at(directions, 3, et_mesh_index(mesh, second))))
        return ET_OK;
    search->has_splits = true;
    if (!search->list.scene)
        ET_TRY(et_draw_list_make_baseline_range(ET_DRAW_HULL, call, &search->list, error));
    double a[2], b[2];
    if (!place_corner(search, draw, first, a) || !place_corner(search, draw, second, b))
        return ET_OK;
    const double gap = hypot(a[0] - b[0], a[1] - b[1]);
    if (gap >= LEAST_GAP && (is_in_frame(a, call->size) || is_in_frame(b, call->size)))
        search->gap = gap;
    return ET_OK;
}

/* Returns the first corner that was entered at this one's position. A slot holds a corner plus 1. */
static uint32_t enter_corner(const et_mesh *mesh, uint32_t corner, uint32_t *slots, size_t slot_count)
{
    const float *own = position_of(mesh, corner);
    if (!are_equal(own, own))
        return corner; /* NaN equals nothing, so it would pile up in one slot */
    for (size_t slot = (size_t)((uint64_t)et_position_hash(own) * slot_count >> 32);;
         slot = slot + 1 < slot_count ? slot + 1 : 0) {
        if (!slots[slot])
            slots[slot] = corner + 1;
        if (are_equal(own, position_of(mesh, slots[slot] - 1)))
            return slots[slot] - 1;
    }
}

/* Searches the first `triangles` of a draw. */
static et_status search_draw(tear_search *search, uint32_t draw, uint32_t triangles, et_error *error)
{
    const et_mesh *mesh = &search->call->scene->draws[draw].mesh;
    const uint32_t corners = 3 * triangles;
    const size_t slot_count = 2 * (size_t)(corners < mesh->vertex_count ? corners : mesh->vertex_count);
    const size_t bytes = (slot_count + mesh->vertex_count / 32 + 1) * sizeof(uint32_t);
    if (!et_block_reserve(search->memory, bytes, 0))
        return ET_OUT_OF_MEMORY(error);
    uint32_t *slots = memset(search->memory->data, 0, bytes), *seen = slots + slot_count; /* a bit a vertex */
    const bool is_flat = !directions_of(&search->call->settings->hull, mesh).data;
    search->has_splits = false;
    for (uint32_t corner = 0; corner < corners && search->gap == 0; corner++) {
        const uint32_t vertex = et_mesh_index(mesh, corner), bit = 1U << vertex % 32;
        if (seen[vertex / 32] & bit && !is_flat)
            continue;
        seen[vertex / 32] |= bit;
        const uint32_t first = enter_corner(mesh, corner, slots, slot_count);
        if (first != corner)
            ET_TRY(measure_gap(search, draw, first, corner, error));
    }
    return ET_OK;
}

static void describe(const tear_search *search, uint32_t draw, char text[ET_MAX_SENTENCE_BYTES])
{
    const et_pass_call *call = search->call;
    const bool by_colors = call->settings->hull.mode == ET_HULL_VERTEX_COLOR;
    et_error sentence;
    et_error_set(
        &sentence, ET_OK,
        "its hull tears, by %.1f pixels at one place, since vertices at one position have different %s",
        search->gap,
        by_colors ? "colours"
                  : "normals. Smooth normals close it: give them to the shader, and set hull.normals=baked");
    et_error_name_draw(&sentence, call->scene, draw);
    (void)snprintf(text, ET_MAX_SENTENCE_BYTES, "%.500s", sentence.message);
}

et_status et_hull_find_tear(et_context *context, const et_inputs *inputs, et_size size,
                            uint32_t most_triangles, char text[ET_MAX_SENTENCE_BYTES], et_error *error)
{
    const et_hull_settings *hull = &inputs->settings->hull;
    text[0] = '\0';
    if (hull->mode != ET_HULL_NORMAL && hull->mode != ET_HULL_VERTEX_COLOR)
        return ET_OK;
    ET_TRY(et_scene_validate(inputs->scene, error));
    et_pass_call call;
    ET_TRY(et_pass_call_make(context, inputs->settings, inputs->scene, size, &inputs->supplied, 0, &call,
                             error));
    et_context_begin_pass(context, "inspecting");
    tear_search search = {.call = &call, .memory = et_scratch_block(context)};
    if (!search.memory)
        return ET_OUT_OF_MEMORY(error);
    et_vertex_cache_clear(&search.cache);
    const et_mesh *searched = NULL;
    for (uint32_t draw = 0; draw < inputs->scene->draw_count && !text[0]; draw++) {
        const et_mesh *mesh = &inputs->scene->draws[draw].mesh;
        const uint32_t triangles =
            mesh->triangle_count < most_triangles ? mesh->triangle_count : most_triangles;
        const bool is_known_whole = searched && !search.has_splits && et_same_mesh(mesh, searched);
        if (!triangles || !inputs->scene->draws[draw].outlined || et_hull_bakes(hull, mesh) || is_known_whole)
            continue;
        ET_TRY(search_draw(&search, draw, triangles, error));
        searched = mesh;
        most_triangles -= triangles;
        if (search.gap > 0)
            describe(&search, draw, text);
    }
    return ET_OK;
}
