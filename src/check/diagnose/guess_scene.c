/* Mistakes of a vertex shader, of interpolation or of a material, each as another scene drawn rightly. */
#include "check/diagnose/search.h"

#include "base/cglm_scalar.h"
#include "base/fail.h"
#include "raster/scene.h"

/* A corner of a triangle, with all that a vertex shader reads. */
typedef struct corner {
    float position[3], normal[3], color[4], uv[2];
} corner;

typedef struct remaking remaking;

/* Changes a triangle in place. False drops it. */
typedef bool triangle_change(const remaking *how, corner corners[3]);

struct remaking {
    const et_search *search;
    triangle_change *change;
    int variant;
    et_vertex_stage stage;
    et_placed_draw placed; /* the draw at hand */
};

static void read_triangle(const et_mesh *mesh, uint32_t triangle, corner corners[3])
{
    for (int i = 0; i < 3; i++) {
        const uint32_t vertex = et_mesh_index(mesh, (size_t)3 * triangle + (size_t)i);
        corner *to = &corners[i];
        *to = (corner){.color = {1, 1, 1, 1}};
        memcpy(to->position, et_stream_at(mesh->positions, 3, vertex), sizeof to->position);
        if (mesh->normals.data)
            memcpy(to->normal, et_stream_at(mesh->normals, 3, vertex), sizeof to->normal);
        else
            et_flat_normal(mesh, triangle, to->normal);
        if (mesh->colors.data)
            memcpy(to->color, et_stream_at(mesh->colors, 4, vertex), sizeof to->color);
        if (mesh->uvs.data)
            memcpy(to->uv, et_stream_at(mesh->uvs, 2, vertex), sizeof to->uv);
    }
}

/* A copy of a call's scene in which no vertex is shared. NULL if memory ran out. */
static et_scene *remake_scene(et_search *search, struct et_allocation **pool, const et_pass_call *call,
                              remaking how, et_draw **copies)
{
    const et_scene *from = call->scene;
    et_scene *scene = et_pool_allocate(search, pool, sizeof *scene);
    et_draw *draws = *copies = et_pool_allocate(search, pool, from->draw_count * sizeof *draws);
    how.search = search;
    how.stage =
        et_vertex_stage_make(call->settings, &call->camera, search->size, search->pass == ET_PASS_HULL);
    for (size_t i = 0; draws && i < from->draw_count; i++) {
        const et_mesh *mesh = &from->draws[i].mesh;
        corner *corners =
            et_pool_allocate(search, pool, (3 * (size_t)mesh->triangle_count + 1) * sizeof *corners);
        if (!corners)
            return NULL;
        how.placed = et_draw_place(&how.stage, &from->draws[i]);
        uint32_t kept = 0;
        for (uint32_t triangle = 0; triangle < mesh->triangle_count; triangle++) {
            read_triangle(mesh, triangle, corners + (size_t)3 * kept);
            kept += how.change(&how, corners + (size_t)3 * kept);
        }
        draws[i] = from->draws[i];
        draws[i].mesh = (et_mesh){.positions = {corners->position, sizeof *corners},
                                  .normals = {corners->normal, sizeof *corners},
                                  .colors = {mesh->colors.data ? corners->color : NULL, sizeof *corners},
                                  .uvs = {mesh->uvs.data ? corners->uv : NULL, sizeof *corners},
                                  .vertex_count = 3 * kept,
                                  .triangle_count = kept};
        search->work += 5.0 * ET_WORK_TO_CONVERT * mesh->triangle_count;
    }
    if (draws)
        *scene = (et_scene){draws, from->draw_count};
    return draws ? scene : NULL;
}

/* A guess makes no more than one change to the scene. */
static bool may_change_scene(et_search *search)
{
    search->guess.is_refused |=
        search->base.scene != search->original.scene || search->base.remaker || et_search_is_over(search);
    return !search->guess.is_refused;
}

/* matrix * (vector, w), in place. */
static void transform(et_matrix matrix, float vector[3], float w)
{
    glm_mat4_mulv3(matrix.column, vector, w, vector);
}

/* Undoes the matrix's first three rows and columns. */
static void untransform(et_matrix matrix, float vector[3])
{
    mat3 part, inverse;
    glm_mat4_pick3(matrix.column, part);
    glm_mat3_inv(part, inverse);
    vec3 result;
    glm_mat3_mulv(inverse, vector, result);
    glm_vec3_copy(result, vector);
}

typedef enum normal_matrix {
    BY_MODEL_VIEW,
    BY_VIEW,
    BY_MODEL,
    BY_IDENTITY,
    BY_TRANSPOSE,
    BY_NEGATIVE
} normal_matrix;

/* Gives each corner the normal that the right matrix takes to where the wrong one would. */
static bool turn_normals(const remaking *how, corner corners[3])
{
    const et_placed_draw *placed = &how->placed;
    const bool in_world = how->stage.settings->normal.space == ET_SPACE_WORLD;
    et_matrix wrong = how->variant == BY_MODEL_VIEW && !in_world                  ? placed->model_view
                      : how->variant == BY_MODEL_VIEW || how->variant == BY_MODEL ? placed->draw->model
                      : how->variant == BY_VIEW                                   ? how->stage.view
                      : how->variant == BY_IDENTITY                               ? et_matrix_identity()
                                                                                  : placed->direction;
    if (how->variant == BY_TRANSPOSE)
        glm_mat4_transpose(wrong.column);
    /* The right matrix has a draw's negation in it already. */
    const bool negates =
        how->variant == BY_NEGATIVE || (how->variant < BY_TRANSPOSE && placed->draw->negate_normals);
    for (int i = 0; i < 3; i++) {
        transform(wrong, corners[i].normal, 0);
        untransform(placed->direction, corners[i].normal);
        glm_vec3_scale(corners[i].normal, negates ? -1 : 1, corners[i].normal);
    }
    return true;
}

static const et_scene *with_turned_normals(et_search *search, et_trial *trial, const et_pass_call *call)
{
    et_draw *draws;
    return remake_scene(search, &trial->memory, call,
                        (remaking){.change = turn_normals, .variant = trial->guess->remake}, &draws);
}

static void try_normal_matrices(et_search *search)
{
    static const char *const texts[] = {
        [BY_MODEL_VIEW] = "normals are multiplied by the matrix for positions, not its inverse transpose",
        [BY_VIEW] = "normals are multiplied by the view matrix, without the model matrix",
        [BY_MODEL] = "normals are multiplied by the model matrix alone",
        [BY_IDENTITY] = "normals are left in object space",
        [BY_TRANSPOSE] = "normals are multiplied by the inverse, without the transpose",
        [BY_NEGATIVE] = "normals point the opposite way"};
    for (int kind = 0; kind < (int)ET_COUNT_OF(texts); kind++) {
        et_guess *guess = et_guess_start(search, ET_MISTAKE_NORMAL_MATRIX, ET_COST_CONVENTION);
        if (!may_change_scene(search))
            return;
        guess->remaker = with_turned_normals;
        guess->remake = kind;
        et_guess_say(search, "%s", texts[kind]);
        et_guess_transform(search, "change the scene's normals so");
        et_guess_try(search);
    }
}

/* Makes each normal the move, in object space, of a hull whose width on screen is divided by the frame's
 * height on both axes (variants 0 and 1), or by its width. Odd variants make the direction unit the other
 * way. */
static bool stretch_hull(const remaking *how, corner corners[3])
{
    const et_vertex_stage *stage = &how->stage;
    const float(*p)[4] = stage->projection.column;
    const float aspect = (float)stage->size.width / (float)stage->size.height;
    const float reach =
        2 * stage->hull->width / (float)(how->variant < 2 ? stage->size.height : stage->size.width);
    for (corner *at = corners; at < corners + 3; at++) {
        vec3 position;
        glm_vec3_copy(at->position, position);
        transform(how->placed.model_view, position, 1);
        transform(how->placed.direction, at->normal, 0);
        transform(stage->view_projection, at->normal, 0);
        vec2 along = {at->normal[0] * (stage->hull->correct_aspect != how->variant % 2 ? aspect : 1),
                      at->normal[1]};
        glm_vec2_normalize(along);
        const float step = reach * (p[2][3] * position[2] + p[3][3]);
        glm_vec3_copy((vec3){along[0] * step / p[0][0], along[1] * step / p[1][1], 0}, at->normal);
        untransform(how->placed.model_view, at->normal);
    }
    return true;
}

static void try_hull_aspects(et_search *search)
{
    const et_hull_settings *hull = &search->base.settings.hull;
    if (hull->space != ET_HULL_CLIP_SPACE || hull->mode != ET_HULL_NORMAL ||
        search->size.width == search->size.height)
        return;
    const et_pass_call base = {
        .settings = &search->base.settings, .scene = search->base.scene, .camera = search->camera};
    for (int variant = 0; variant < 4; variant++) {
        et_hull_settings *moved =
            &et_guess_start(search, ET_MISTAKE_ASPECT_RATIO, ET_COST_CONVENTION)->settings.hull;
        if (!may_change_scene(search))
            return;
        et_draw *draws;
        search->guess.scene = remake_scene(search, &search->fresh, &base,
                                           (remaking){.change = stretch_hull, .variant = variant}, &draws);
        moved->space = ET_HULL_OBJECT_SPACE;
        moved->normals = ET_HULL_NORMALS_MESH;
        moved->width = 1;
        const double aspect = (double)search->size.width / search->size.height;
        et_guess_say(search,
                     "the hull's width ignores the aspect ratio: it is %.3g pixels along x and %.3g along y",
                     (double)hull->width * (variant < 2 ? aspect : 1),
                     (double)hull->width / (variant < 2 ? 1 : aspect));
        et_guess_transform(search, "move the scene's vertices so");
        et_guess_try(search);
    }
}

enum {
    DROPS_AT_SIDES = 1, /* and not only at the near and far planes */
    POSITION_AS_COLOR = 2
};

/* Moves a triangle into NDC, where there is no perspective to correct for. Clippers differ in what they make
 * of affine attributes, so a triangle that is cut is dropped. */
static bool flatten(const remaking *how, corner corners[3])
{
    et_matrix projection = how->search->camera.projection;
    const float least_z = how->stage.settings->depth.range == ET_DEPTH_ZERO_TO_ONE ? 0 : -1;
    for (corner *at = corners; at < corners + 3; at++) {
        transform(how->placed.model_view, at->position, 1);
        transform(how->placed.direction, at->normal, 0);
        vec4 clip = {at->position[0], at->position[1], at->position[2], 1};
        if (how->variant & POSITION_AS_COLOR)
            glm_vec4_copy(clip, at->color);
        glm_mat4_mulv(projection.column, clip, clip);
        glm_vec3_divs(clip, clip[3], at->position);
        const bool is_beside = fmaxf(fabsf(at->position[0]), fabsf(at->position[1])) > 1;
        if (!(clip[3] > 0 && at->position[2] >= least_z && at->position[2] <= 1) ||
            (is_beside && (how->variant & DROPS_AT_SIDES)))
            return false;
    }
    if (how->placed.front_is_clockwise != how->stage.front_is_clockwise) {
        const corner first = corners[0];
        corners[0] = corners[1];
        corners[1] = first;
    }
    return true;
}

static bool keep_if_dropped(const remaking *how, corner corners[3])
{
    corner flat[3];
    memcpy(flat, corners, sizeof flat);
    return !flatten(how, flat);
}

/* Bounds one buffer of the flattened scene. Positions are carried there as vertex colours. */
static et_status bound_flat(et_search *search, et_trial *trial, et_pass_call call, et_buffer buffer,
                            et_format format, const et_regions *regions, et_range_image *bounds)
{
    const bool as_color = buffer == ET_BUFFER_POSITION;
    et_draw *draws;
    const remaking how = {.change = flatten,
                          .variant = trial->guess->variant | (as_color ? POSITION_AS_COLOR : 0)};
    if (!(call.scene = remake_scene(search, &trial->memory, &call, how, &draws)))
        return ET_ERROR_MEMORY;
    for (et_draw *draw = draws; draw < draws + call.scene->draw_count; draw++) {
        draw->model = et_matrix_identity();
        draw->negate_normals = false;
        if (!as_color)
            continue;
        draw->mesh.colors.data = draw->mesh.positions.data + offsetof(corner, color) / sizeof(float);
        draw->texture = NULL;
        glm_vec4_one(draw->color);
    }
    call.camera.view = call.camera.projection = et_matrix_identity();
    const et_buffer output = as_color ? ET_BUFFER_ALBEDO : buffer;
    ET_TRY(et_trial_call(search, trial, ET_PASS_GBUFFER, &call, output, format, regions));
    *bounds = (et_range_image){call.buffers[output].image, call.buffers[output].upper};
    return ET_OK;
}

/* Leaves out the pixels where a triangle that was dropped may show. */
static void mask_dropped(const et_pass_call *dropped, const et_range_image *flat, const et_image *given,
                         const et_image *mask, et_rect area)
{
    const float tolerance = 1e-5f;
    const bool is_reversed = dropped->settings->depth.reversed;
    const et_slot *depth = &dropped->buffers[ET_BUFFER_DEPTH];
    for (int y = area.y0; y < area.y1; y++) {
        const float *nearest = et_image_row(is_reversed ? &depth->upper : &depth->image, y);
        const float *furthest = et_image_row(is_reversed ? &flat->lower : &flat->upper, y);
        for (int x = area.x0; x < area.x1; x++) {
            const bool is_hidden =
                nearest[x] == dropped->camera.far_depth ||
                (is_reversed ? furthest[x] - nearest[x] : nearest[x] - furthest[x]) > tolerance;
            ((uint8_t *)et_image_row(mask, y))[x] =
                !is_hidden || (given->data && ((const uint8_t *)et_image_row(given, y))[x]);
        }
    }
}

static et_status bound_affine(et_search *search, et_trial *trial, const et_regions *regions)
{
    et_settings settings = trial->settings;
    settings.depth.encoding = ET_DEPTH_WINDOW;
    et_pass_call call;
    ET_TRY(et_ranges_call(&trial->ranges, ET_PASS_GBUFFER, &call, NULL));
    call.settings = &settings;
    et_range_image flat_depth;
    ET_TRY(bound_flat(search, trial, call, ET_BUFFER_DEPTH, ET_FORMAT_R32F, regions, &flat_depth));
    et_pass_call dropped = call;
    et_draw *draws;
    dropped.scene =
        remake_scene(search, &trial->memory, &call,
                     (remaking){.change = keep_if_dropped, .variant = trial->guess->variant}, &draws);
    if (!dropped.scene)
        return ET_ERROR_MEMORY;
    ET_TRY(et_trial_call(search, trial, ET_PASS_GBUFFER, &dropped, ET_BUFFER_DEPTH, ET_FORMAT_R32F, regions));
    trial->mask = et_pool_zeros(search, &trial->memory, search->size, ET_FORMAT_R8);
    if (!trial->mask.data)
        return ET_ERROR_MEMORY;
    for (int i = 0; i < (regions ? regions->count : 1); i++)
        mask_dropped(&dropped, &flat_depth, &search->results[search->buffer].mask, &trial->mask,
                     regions ? regions->rects[i] : image_rect(&trial->mask));
    ET_EACH_BUFFER (buffer, search->failed) {
        et_range_image bounds;
        ET_TRY(
            bound_flat(search, trial, call, buffer, trial->bounds.lower.of[buffer].format, regions, &bounds));
        trial->bounds.lower.of[buffer] = bounds.lower;
        trial->bounds.upper.of[buffer] = bounds.upper;
    }
    return ET_OK;
}

static void try_affine(et_search *search)
{
    for (int variant = 0; variant <= DROPS_AT_SIDES; variant++) {
        et_guess_start(search, ET_MISTAKE_AFFINE_INTERPOLATION, ET_COST_CONVENTION);
        et_guess_bound_by(search, bound_affine, variant);
        et_guess_say(
            search,
            "attributes are interpolated across the screen without perspective correction, judging by "
            "the triangles that are not clipped");
        et_guess_transform(search, "draw the scene after its division by w, and mask the clipped triangles");
        et_guess_try(search);
    }
}

/* The guess's scene as a copy of the base's, with its meshes shared. NULL if there is none. */
static et_draw *guess_draws(et_search *search)
{
    const et_scene *from = search->base.scene;
    et_scene *scene = may_change_scene(search) ? et_guess_memory(search, sizeof *scene) : NULL;
    et_draw *draws = scene ? et_guess_memory(search, from->draw_count * sizeof *draws) : NULL;
    if (!draws)
        return NULL;
    memcpy(draws, from->draws, from->draw_count * sizeof *draws);
    *scene = (et_scene){draws, from->draw_count};
    search->guess.scene = scene;
    return draws;
}

static bool is_double_sided(const et_draw *draw)
{
    return draw->double_sided;
}

static bool has_srgb_texture(const et_draw *draw)
{
    return draw->texture && draw->texture->image.format == ET_FORMAT_RGBA8_SRGB;
}

static bool any_draw(const et_scene *scene, bool (*has)(const et_draw *draw))
{
    for (size_t i = 0; i < scene->draw_count; i++)
        if (has(&scene->draws[i]))
            return true;
    return false;
}

static void try_single_sides(et_search *search)
{
    et_guess_start(search, ET_MISTAKE_SINGLE_SIDED, ET_COST_CONVENTION);
    et_draw *draws = guess_draws(search);
    for (size_t i = 0; draws && i < search->base.scene->draw_count; i++)
        draws[i].double_sided = false;
    const bool culls = search->base.settings.raster.cull != ET_CULL_NONE;
    et_guess_say(search, "double-sided materials %s",
                 culls ? "are culled like the others" : "do not have their normals reversed on back faces");
    et_guess_transform(search, "make the scene's materials single-sided");
    et_guess_try(search);
}

static void try_undecoded_textures(et_search *search)
{
    const size_t count = search->base.scene->draw_count;
    et_guess_start(search, ET_MISTAKE_UNDECODED_TEXTURE, ET_COST_CONVENTION);
    et_draw *draws = guess_draws(search);
    et_texture *textures = draws ? et_guess_memory(search, count * sizeof *textures) : NULL;
    for (size_t i = 0; textures && i < count; i++) {
        if (!draws[i].texture)
            continue;
        textures[i] = *draws[i].texture;
        textures[i].image.format = ET_FORMAT_RGBA8;
        draws[i].texture = &textures[i];
    }
    et_guess_say(search, "base colour textures are not decoded from sRGB");
    et_guess_transform(search, "declare that the scene's textures are not sRGB");
    et_guess_try(search);
}

void et_try_materials(et_search *search)
{
    if (!et_search_draws(search))
        return;
    if ((search->failed & ET_BIT(ET_BUFFER_ALBEDO)) && any_draw(search->base.scene, has_srgb_texture))
        try_undecoded_textures(search);
    if (search->pass != ET_PASS_HULL && any_draw(search->base.scene, is_double_sided))
        try_single_sides(search);
}

void et_try_scenes(et_search *search)
{
    const et_buffer_set interpolated =
        ET_BIT(ET_BUFFER_POSITION) | ET_BIT(ET_BUFFER_NORMAL) | ET_BIT(ET_BUFFER_ALBEDO);
    if (!et_search_draws(search)) /* a user's draw may write these buffers too */
        return;
    if (search->failed & ET_BIT(ET_BUFFER_NORMAL))
        try_normal_matrices(search);
    if (!(search->failed & ~interpolated) && !search->base.clause_count)
        try_affine(search);
    if (search->pass == ET_PASS_HULL)
        try_hull_aspects(search);
}
