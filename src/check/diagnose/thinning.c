/* A shortcut for the passes that draw the scene. A sample meets few of the triangles, and only a remade scene
 * has them elsewhere in their objects. So boxes round runs of them are found once, and a trial gets a scene
 * of just those that may come near its regions. Every draw stays, for the ids, and so does the triangles'
 * order. */
#include "check/diagnose/search.h"

#include "base/fail.h"
#include "base/float_mode.h"
#include "raster/scene.h"

#include <math.h>

enum {
    LEVEL_BITS = 2, /* a box holds so many of the level below, and level 0 is the triangles */
    LEVELS = 7,
    MARGIN_PIXELS = 3,
    WORK_OF_A_DRAW = 500,
    MOST_WORK_A_REGION = 30000, /* beyond a box for each triangle: in a small frame, regions share many */
    WORK_OF_A_BOX = 60,
    WORK_OF_A_TRIANGLE_BOX = 20
};

/* Of the magnitudes in a vertex's transform. It is several times what a GPU is allowed. */
static const double RELATIVE_ERROR = 0x1p-16;

typedef struct box {
    float least[3], most[3];
} box;

/* Of one draw, for the levels above 0. Instances share them. */
struct et_draw_boxes {
    box *levels[LEVELS];
};

/* Homogeneous window coordinates: x / w and y / w are in pixels. */
enum {
    X,
    Y,
    W
};

typedef struct sieve {
    const et_mesh *mesh;
    const struct et_draw_boxes *boxes;
    double to_window[3][4], to_error[3][4]; /* by rows; the second takes magnitudes */
    double margin;                          /* in pixels */
    uint32_t *next_index;
    double tested;
} sieve;

static uint32_t boxes_at(const et_mesh *mesh, int level)
{
    return mesh->triangle_count ? ((mesh->triangle_count - 1) >> LEVEL_BITS * level) + 1 : 0;
}

/* A coordinate that is NaN is left out, since no GPU draws its triangle. */
static void take_in(box *all, const float least[3], const float most[3])
{
    for (int i = 0; i < 3; i++) {
        all->least[i] = least[i] < all->least[i] ? least[i] : all->least[i];
        all->most[i] = most[i] > all->most[i] ? most[i] : all->most[i];
    }
}

static const box EMPTY_BOX = {{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};

static box box_at(const et_mesh *mesh, const struct et_draw_boxes *boxes, int level, uint32_t number)
{
    if (level > 0)
        return boxes->levels[level][number];
    box triangle = EMPTY_BOX;
    for (size_t i = 0; i < 3; i++) {
        const float *position = et_stream_at(mesh->positions, 3, et_mesh_index(mesh, (size_t)3 * number + i));
        take_in(&triangle, position, position);
    }
    return triangle;
}

static void find_boxes(et_search *search, const et_mesh *mesh, struct et_draw_boxes *boxes)
{
    for (int level = 1; level < LEVELS; level++) {
        box *own = boxes->levels[level] =
            et_pool_allocate(search, &search->kept, boxes_at(mesh, level) * sizeof *own);
        if (!own)
            return;
        for (uint32_t part = 0, parts = boxes_at(mesh, level - 1); part < parts; part++) {
            const box inner = box_at(mesh, boxes, level - 1, part);
            if (part % (1 << LEVEL_BITS) == 0)
                own[part >> LEVEL_BITS] = EMPTY_BOX;
            take_in(&own[part >> LEVEL_BITS], inner.least, inner.most);
        }
    }
    search->work += (double)WORK_OF_A_TRIANGLE_BOX * mesh->triangle_count;
}

static et_status find_all_boxes(et_search *search)
{
    const et_scene *scene = search->original.scene;
    search->boxes = et_pool_allocate(search, &search->kept, scene->draw_count * sizeof *search->boxes);
    for (size_t i = 0; search->status == ET_OK && i < scene->draw_count; i++)
        if (i > 0 && et_same_mesh(&scene->draws[i].mesh, &scene->draws[i - 1].mesh))
            search->boxes[i] = search->boxes[i - 1];
        else
            find_boxes(search, &scene->draws[i].mesh, &search->boxes[i]);
    return search->status;
}

/* A box in window coordinates. */
typedef struct placed_box {
    double centre[3], edges[3][3], error[3]; /* the edges are halved */
} placed_box;

static placed_box place_box(const sieve *of, box inside)
{
    double centre[3], half[3];
    for (int i = 0; i < 3; i++) {
        centre[i] = ((double)inside.most[i] + (double)inside.least[i]) / 2;
        half[i] = ((double)inside.most[i] - (double)inside.least[i]) / 2;
    }
    placed_box placed;
    for (int row = X; row <= W; row++) {
        placed.centre[row] = of->to_window[row][3];
        placed.error[row] = of->to_error[row][3];
        for (int i = 0; i < 3; i++) {
            placed.centre[row] += of->to_window[row][i] * centre[i];
            placed.edges[row][i] = of->to_window[row][i] * half[i];
            placed.error[row] += of->to_error[row][i] * (fabs(centre[i]) + half[i]);
        }
    }
    const double *depth = placed.edges[W];
    const double most_w = fabs(placed.centre[W]) + fabs(depth[0]) + fabs(depth[1]) + fabs(depth[2]);
    for (int row = X; row <= Y; row++)
        placed.error[row] += of->margin * most_w;
    return placed;
}

/* Whether all of the box is below the plane through the eye and that line of the frame, or with `side` -1
 * above. It never is if a number is NaN. */
static bool is_beyond(const placed_box *placed, int axis, int line, double side)
{
    double most = side * (placed->centre[axis] - line * placed->centre[W]) + placed->error[axis] +
                  line * placed->error[W];
    for (int i = 0; i < 3; i++)
        most += fabs(placed->edges[axis][i] - line * placed->edges[W][i]);
    return most < 0;
}

static bool misses(const placed_box *placed, const et_rect *rect)
{
    return is_beyond(placed, Y, rect->y0, 1) || is_beyond(placed, Y, rect->y1, -1) ||
           is_beyond(placed, X, rect->x0, 1) || is_beyond(placed, X, rect->x1, -1);
}

/* Writes the indices of those triangles in the boxes from `first` to `end` that may touch one of the rects.
 * The lists of the lower levels go after `rects`. */
/* NOLINTNEXTLINE(misc-no-recursion): as deep as there are levels */
static void sift(sieve *of, int level, uint32_t first, uint32_t end, et_rect *rects, int count)
{
    for (uint32_t number = first; number < end && number < boxes_at(of->mesh, level); number++) {
        const placed_box placed = place_box(of, box_at(of->mesh, of->boxes, level, number));
        et_rect *touched = rects + count;
        int touched_count = 0;
        for (int i = 0; i < count; i++)
            if (!misses(&placed, &rects[i]))
                touched[touched_count++] = rects[i];
        of->tested += 1 + count / 8.0;
        if (touched_count && level > 0)
            sift(of, level - 1, number << LEVEL_BITS, (number + 1) << LEVEL_BITS, touched, touched_count);
        for (size_t i = 0; touched_count && level == 0 && i < 3; i++)
            *of->next_index++ = et_mesh_index(of->mesh, (size_t)3 * number + i);
    }
}

/* row * matrix, and the same on magnitudes, in place. */
static void transform_row(double row[4], double sizes[4], const et_matrix *matrix)
{
    double new_row[4] = {0}, new_sizes[4] = {0};
    for (int column = 0; column < 4; column++)
        for (int i = 0; i < 4; i++) {
            new_row[column] += row[i] * (double)matrix->column[column][i];
            new_sizes[column] += sizes[i] * fabs((double)matrix->column[column][i]);
        }
    memcpy(row, new_row, sizeof new_row);
    memcpy(sizes, new_sizes, sizeof new_sizes);
}

/* For world space. The hull's move counts as an error. */
static sieve sieve_of(const et_vertex_stage *stage)
{
    const double width = stage->hull ? fabs((double)stage->hull->width) : 0;
    const bool moves_in_world = stage->hull && stage->hull->space == ET_HULL_WORLD_SPACE;
    const double across = stage->size.width / 2.0, up = stage->size.height / 2.0;
    sieve world = {.to_window = {{across, 0, 0, across}, {0, up, 0, up}, {0, 0, 0, 1}},
                   .margin = MARGIN_PIXELS + (moves_in_world ? 0 : width)};
    for (int row = X; row <= W; row++) {
        double *to_window = world.to_window[row], *to_error = world.to_error[row];
        for (int i = 0; i < 4; i++)
            to_error[i] = RELATIVE_ERROR * to_window[i];
        transform_row(to_window, to_error, &stage->projection);
        transform_row(to_window, to_error, &stage->view);
        for (int i = 0; moves_in_world && i < 3; i++)
            to_error[3] += width * (fabs(to_window[i]) + to_error[i]);
    }
    return world;
}

/* A hull that moves in object space has no bound without its directions, and baking needs every triangle. */
static bool may_thin(const et_draw *draw, const et_mesh *original, const et_hull_settings *hull)
{
    return et_same_mesh(&draw->mesh, original) &&
           !(hull && draw->outlined &&
             (hull->space == ET_HULL_OBJECT_SPACE || et_hull_bakes(hull, original)));
}

typedef struct draw_room {
    uint32_t *indices; /* for all its triangles */
    double work;
} draw_room;

typedef struct thinning {
    const et_search *search;
    const et_hull_settings *hull;
    const et_regions *regions;
    sieve world;
    et_draw *draws;
    draw_room *rooms;
    et_rect *rects; /* for each worker, a list for each level and one more */
} thinning;

static void thin_draw(void *shared, int draw, int worker)
{
    ET_FLOAT_MODE_SCOPE(ET_KEEP_DENORMALS);
    const thinning *job = shared;
    const et_mesh *original = &job->search->original.scene->draws[draw].mesh;
    et_mesh *mesh = &job->draws[draw].mesh;
    draw_room *room = &job->rooms[draw];
    room->work = (double)WORK_OF_A_TRIANGLE_BOX * mesh->triangle_count;
    if (!may_thin(&job->draws[draw], original, job->hull))
        return;
    sieve own = job->world;
    own.mesh = original;
    own.boxes = &job->search->boxes[draw];
    own.next_index = room->indices;
    for (int row = X; row <= W; row++)
        transform_row(own.to_window[row], own.to_error[row], &job->draws[draw].model);
    const size_t count = (size_t)job->regions->count;
    et_rect *rects = job->rects + (size_t)worker * (LEVELS + 1) * count;
    sift(&own, LEVELS - 1, 0, UINT32_MAX, memcpy(rects, job->regions->rects, count * sizeof *rects),
         (int)count);
    mesh->indices = room->indices;
    mesh->index_type = ET_INDEX_UINT32;
    mesh->triangle_count = (uint32_t)((own.next_index - room->indices) / 3);
    room->work =
        WORK_OF_A_DRAW + WORK_OF_A_BOX * own.tested + (double)ET_WORK_OF_A_TRIANGLE * mesh->triangle_count;
}

et_status et_scene_thin(et_search *search, et_trial *trial, const et_pass_call *call,
                        const et_regions *regions)
{
    const et_scene *scene = call->scene;
    if (!search->boxes)
        ET_TRY(find_all_boxes(search));
    const size_t triangles = et_triangle_count(scene),
                 lists = (size_t)et_context_threads(call->context) * (LEVELS + 1);
    const et_vertex_stage stage =
        et_vertex_stage_make(call->settings, &call->camera, call->size, search->pass == ET_PASS_HULL);
    thinning job = {
        search,
        stage.hull,
        regions,
        sieve_of(&stage),
        et_pool_allocate(search, &trial->memory, scene->draw_count * sizeof *job.draws),
        et_pool_allocate(search, &trial->memory, scene->draw_count * sizeof *job.rooms),
        et_pool_allocate(search, &trial->memory, lists * (size_t)regions->count * sizeof *job.rects)};
    if (!job.rects || !et_block_reserve_sparse(&trial->indices, triangles * sizeof(uint32_t[3])))
        return ET_ERROR_MEMORY;
    uint32_t *indices = trial->indices.data;
    for (size_t i = 0; i < scene->draw_count; indices += (size_t)3 * scene->draws[i++].mesh.triangle_count) {
        job.draws[i] = scene->draws[i];
        job.rooms[i].indices = indices;
    }
    et_parallel(call->context, (int)scene->draw_count,
                sqrt((double)triangles) * regions->count * WORK_OF_A_BOX, thin_draw, &job);
    double work = 0;
    for (size_t i = 0; i < scene->draw_count; i++)
        work += job.rooms[i].work;
    search->work += fmin(work, (double)WORK_OF_A_TRIANGLE_BOX * (double)triangles +
                                   (double)MOST_WORK_A_REGION * regions->count);
    trial->thinned = (et_scene){job.draws, scene->draw_count};
    return ET_OK;
}
