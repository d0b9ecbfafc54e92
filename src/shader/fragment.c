/* Runs a fragment shader over a draw's triangles, a tile of whole quads at a time, and merges its outputs
 * into the targets. */
#include "base/fail.h"
#include "shader/blender.h"
#include "shader/texels.h"
#include "shader/worker.h"

enum {
    TASK_TILES_ACROSS = 8,
    TASK_HEIGHT = 64
};

typedef struct fragment_job {
    const et_triangles *triangles;
    et_register outputs[ET_MAX_TARGETS][4];
    bool replaces_targets; /* no pixel of a covered tile depends on what was there */
    const et_rect *tasks;
    et_size tile_size;
} fragment_job;

/* One batch. Its corner is on the grid of tiles, and only `needed` is stored. Its lanes fill strips that are
 * ET_BATCH_ROW wide, from the left, and each strip row by row. */
typedef struct tile {
    int x, y;
    et_size size; /* the height is a power of two */
    et_rect needed;
    int32_t coverage[ET_MAX_FRAGMENT_BATCH]; /* an et_coverage for each lane, unless all are covered */
    bool is_covered;
} tile;

/* The triangles that may reach some rectangle, in the draw's order. */
typedef struct bin {
    uint16_t triangles[ET_MAX_DRAW_VERTICES / 3];
    int count;
} bin;

ET_INLINE lane_place place_of(const tile *at, int v)
{
    const int run = v / ROW_VECTORS, strip = run >> __builtin_ctz((unsigned)at->size.height);
    return (lane_place){at->x + strip * ET_BATCH_ROW + v % ROW_VECTORS * ET_LANES,
                        at->y + (run & (at->size.height - 1)), ET_LANES};
}

ET_INLINE int lane_of(const tile *at, int x, int y)
{
    const int column = x - at->x;
    return (column / ET_BATCH_ROW * at->size.height + y - at->y) * ET_BATCH_ROW + column % ET_BATCH_ROW;
}

ET_INLINE et_rect pixels_of(const tile *at)
{
    return (et_rect){at->x, at->y, at->x + at->size.width, at->y + at->size.height};
}

ET_INLINE vfloat plane_at(const et_plane *plane, lane_place at)
{
    return vec_fma(
        vec_from_int(place_columns(at)) + 0.5f, vec_splat(plane->per_column),
        vec_fma(vec_splat((float)at.y + 0.5f), vec_splat(plane->per_row), vec_splat(plane->at_origin)));
}

ET_INLINE lane plane_range(const et_plane *plane, lane_place at)
{
    const vfloat value = plane_at(plane, at);
    return ET_RANGE ? lane_between(value - plane->error, value + plane->error) : lane_exact(value);
}

ET_INLINE lane interpolate(const et_triangle *triangle, const et_interpolant *input, lane_place at)
{
    switch (input->kind) {
    case ET_INTERPOLATE_CONSTANT:
        return lane_between(vec_splat(input->constant.lower), vec_splat(input->constant.upper));
    case ET_INTERPOLATE_EXACTLY:
        return lane_exact(plane_at(&input->plane, at));
    case ET_INTERPOLATE_LINEAR:
        return plane_range(&input->plane, at);
    default:
        return lane_div(plane_range(&input->plane, at), plane_range(&triangle->inverse_w, at));
    }
}

/* A part of a tile, which is halved while an edge or the triangle's bounds cut it. */
static void cover_part(const et_triangle *triangle, tile *at, et_rect part)
{
    const et_rect bounds = triangle->bounds;
    const et_coverage coverage = et_triangle_coverage(triangle, part);
    const int width = part.x1 - part.x0, height = part.y1 - part.y0;
    const bool is_within =
        part.x0 >= bounds.x0 && part.y0 >= bounds.y0 && part.x1 <= bounds.x1 && part.y1 <= bounds.y1;
    if (width * height > 1 && coverage != ET_COVERS_NONE && (coverage != ET_COVERS_ALL || !is_within)) {
        et_rect rest = part;
        if (width > height)
            part.x1 = rest.x0 += width / 2;
        else
            part.y1 = rest.y0 += height / 2;
        cover_part(triangle, at, part);
        cover_part(triangle, at, rest);
        return;
    }
    for (int y = part.y0; y < part.y1; y++)
        for (int x = part.x0; x < part.x1; x++)
            at->coverage[lane_of(at, x, y)] = (int32_t)coverage;
}

/* Whole quads run, so that derivatives have their neighbours. */
static void cover_in_part(const et_machine *machine, const et_triangle *triangle, tile *at)
{
    const int above = at->size.height > 1 ? ET_BATCH_ROW : 0;
    cover_part(triangle, at, pixels_of(at));
    for (int v = 0; v < machine->vectors; v++) {
        int32_t is_alive[ET_LANES];
        for (int i = 0; i < ET_LANES; i++) {
            const int32_t *quad = at->coverage + ((v * ET_LANES + i) & ~(1 | above));
            is_alive[i] = (quad[0] | quad[1] | quad[above] | quad[above + 1]) != ET_COVERS_NONE;
        }
        set_input(machine, machine->program->alive, v, lane_integers(vint_load(is_alive)));
    }
}

static bool shade(stage_worker *worker, const et_triangle *triangle, tile *at)
{
    const et_stage_call *stage = worker->team->stage;
    const et_machine *machine = &worker->machine;
    const et_program *program = stage->program;
    if (!at->is_covered)
        cover_in_part(machine, triangle, at);
    for (int v = 0; at->is_covered && v < machine->vectors; v++)
        set_input(machine, program->alive, v, lane_integers(vint_splat(1)));
    for (int scalar = 0; scalar < stage->bound->shader->inputs.scalars; scalar++)
        for (int v = 0; program->inputs[scalar].exists && v < machine->vectors; v++)
            set_input(machine, program->inputs[scalar], v,
                      interpolate(triangle, &triangle->inputs[scalar], place_of(at, v)));
    if (stage->trace) {
        const int traced = lane_of(at, stage->trace->x, stage->trace->y);
        worker->traced_lane = at->is_covered || at->coverage[traced] != ET_COVERS_NONE ? traced : -1;
    }
    return ET_VARIANT(et_worker_run)(worker);
}

ET_INLINE lane_mask drawn_lanes(const et_machine *machine, const tile *at, int v)
{
    const lane_mask kept = machine_mask(machine, machine->program->kept, v);
    const vint coverage =
        at->is_covered ? vint_splat(ET_COVERS_ALL) : vint_load(at->coverage + (ptrdiff_t)v * ET_LANES);
    const vmask possibly = mask_and(lane_possibly(kept), vint_less(vint_splat(ET_COVERS_NONE), coverage));
#if ET_RANGE
    const vmask may_be_discarded = machine_mask(machine, machine->program->discarded, v).possibly;
    return (lane_mask){mask_and(mask_and(possibly, mask_not(may_be_discarded)),
                                vint_equal(coverage, vint_splat(ET_COVERS_ALL))),
                       possibly};
#else
    return lane_known(possibly);
#endif
}

static void merge_output(stage_worker *worker, const tile *at, int location, bool replaces)
{
    const et_stage_call *stage = worker->team->stage;
    const fragment_job *job = worker->team->state;
    const et_machine *machine = &worker->machine;
    const et_bound_target *target = &stage->pipeline->targets[location];
    const et_register *outputs = job->outputs[location];
    const bool is_float = !et_holds_integers(&et_formats[target->image.image.format]);
    for (int v = 0; v < machine->vectors; v++) {
        const lane_place place = place_of(at, v);
        if (place.y < at->needed.y0 || place.y >= at->needed.y1)
            continue;
        lane color[4], old[4];
        ET_UNROLL
        for (int c = 0; c < 4; c++)
            color[c] = output_of(machine, outputs[c], v, is_float);
        if (replaces && place.x >= at->needed.x0 && place.x + ET_LANES <= at->needed.x1) {
            ET_VARIANT(et_write_texels)(&target->image, place, color);
            continue;
        }
        const vint x = vint_clamp(place_columns(place), at->needed.x0, at->needed.x1 - 1),
                   y = vint_splat(place.y);
        const lane_mask is_drawn = drawn_lanes(machine, at, v);
        const vmask is_stored = mask_and(lane_possibly(is_drawn), vint_equal(x, place_columns(place)));
        if (!mask_any(is_stored))
            continue;
        if (!replaces) {
            ET_VARIANT(et_read_texels)(&target->image, x, y, ALL_CHANNELS, old);
            if (target->blend.is_enabled && is_float)
                blend_texel(&target->image, &target->blend, old, color);
            for (int c = 0; c < 4; c++)
                color[c] = target->blend.kept_channels >> c & 1
                               ? old[c]
                               : hull(color[c], choose(lane_surely(is_drawn), color[c], old[c]), is_float);
        }
        ET_VARIANT(et_scatter_texels)(&target->image, x, y, mask_bits(is_stored), color);
#if ET_RANGE
        for (int c = 0; stage->doubts && c <= 4; c++)
            if (c == 4 || (outputs[c].exists && c < et_formats[target->image.image.format].channels &&
                           !(target->blend.kept_channels >> c & 1)))
                ET_VARIANT(et_charge_doubts)
        (worker, c < 4 ? outputs[c] : machine->program->kept, v, target->image.image.format, x, y, is_stored);
#endif
    }
}

static void restore_targets(const et_pipeline *pipeline, et_rect pixels)
{
    for (const et_bound_target *target = pipeline->targets; target < pipeline->targets + ET_MAX_TARGETS;
         target++)
        if (target->image.image.data)
            ET_VARIANT(et_restore_texels)(&target->image, &target->over, pixels);
}

static bool draw_tile(stage_worker *worker, const bin *near, tile *at)
{
    const fragment_job *job = worker->team->state;
    const et_pipeline *pipeline = worker->team->stage->pipeline;
    bool is_filled = false;
    for (int i = 0; i < near->count; i++) {
        const et_triangle *triangle = &job->triangles->items[near->triangles[i]];
        const et_coverage coverage = et_triangle_coverage(triangle, pixels_of(at));
        if (coverage == ET_COVERS_NONE)
            continue;
        /* No lane runs further beyond the target than a strip is wide. */
        at->is_covered = coverage == ET_COVERS_ALL &&
                         (at->size.width == ET_BATCH_ROW || at->x + at->size.width <= triangle->bounds.x1);
        if (!shade(worker, triangle, at))
            return false;
        const bool replaces = at->is_covered && job->replaces_targets;
        if (!replaces && !is_filled)
            restore_targets(pipeline, at->needed);
        is_filled = true;
        for (int location = 0; location < ET_MAX_TARGETS; location++)
            if (pipeline->targets[location].image.image.data)
                merge_output(worker, at, location, replaces);
    }
    if (!is_filled)
        restore_targets(pipeline, at->needed);
    return true;
}

/* Each task starts with a fresh machine, so that what a skipped block leaves in its registers, which a
 * derivative may read, does not depend on the count of threads. */
static void draw_task(void *shared, int task, int number)
{
    stage_team *team = shared;
    stage_worker *worker = &team->workers[number];
    const fragment_job *job = team->state;
    const et_rect area = job->tasks[task];
    const et_size size = job->tile_size;
    const et_rect tiles = {area.x0 / size.width * size.width, area.y0 / size.height * size.height,
                           et_divide_up(area.x1, size.width) * size.width,
                           et_divide_up(area.y1, size.height) * size.height};
    bin near;
    near.count = 0;
    for (int i = 0; i < job->triangles->count; i++)
        if (et_triangle_coverage(&job->triangles->items[i], tiles) != ET_COVERS_NONE)
            near.triangles[near.count++] = (uint16_t)i;
    ET_VARIANT(et_machine_start)(&worker->machine);
    worker->machine.vectors = size.width * size.height / ET_LANES;
    tile at = {.size = size};
    for (at.y = tiles.y0; at.y < tiles.y1; at.y += size.height)
        for (at.x = tiles.x0; at.x < tiles.x1; at.x += size.width) {
            at.needed = rect_clipped(pixels_of(&at), area);
            if (!draw_tile(worker, &near, &at))
                return;
        }
}

/* A tile is one strip, unless the regions are long single rows, as when a check samples a wrong answer. The
 * bounds of a doubtful loop depend on which lanes share a batch, so ranges keep to one shape. */
static et_size choose_tile(const et_stage_call *stage)
{
    const int batch = stage->program->batch;
    if (batch == ET_QUAD_ROW_BATCH)
        return (et_size){ET_BATCH_ROW, stage->program->has_derivative ? 2 : 1};
    bool is_in_rows = !ET_RANGE;
    for (const et_rect *region = stage->regions; region < stage->regions + stage->region_count; region++)
        is_in_rows &= region->y1 - region->y0 == 1 && region->x1 - region->x0 > ET_BATCH_ROW;
    const int height = !is_in_rows || stage->program->has_derivative ? batch / ET_BATCH_ROW : 1;
    return (et_size){batch / height, height};
}

/* Returns their count. `tasks` may be NULL. */
static int cut_into_tasks(const et_stage_call *stage, int width, et_rect *tasks, double *pixels)
{
    int count = 0;
    *pixels = 0;
    for (const et_rect *region = stage->regions; region < stage->regions + stage->region_count; region++) {
        *pixels += (double)(region->x1 - region->x0) * (region->y1 - region->y0);
        for (int y = region->y0 / TASK_HEIGHT * TASK_HEIGHT; y < region->y1; y += TASK_HEIGHT)
            for (int x = region->x0 / width * width; x < region->x1; x += width, count++)
                if (tasks)
                    tasks[count] = rect_clipped((et_rect){x, y, x + width, y + TASK_HEIGHT}, *region);
    }
    return count;
}

et_status ET_VARIANT(et_shade_fragments)(const et_stage_call *stage, const et_triangles *triangles,
                                         et_error *error)
{
    double pixels;
    const et_size tile_size = choose_tile(stage);
    const int task_width = TASK_TILES_ACROSS * tile_size.width,
              count = cut_into_tasks(stage, task_width, NULL, &pixels);
    et_rect *tasks = et_scratch(stage->context, (size_t)(count + 1) * sizeof *tasks);
    if (!tasks)
        return ET_OUT_OF_MEMORY(error);
    cut_into_tasks(stage, task_width, tasks, &pixels);
    fragment_job job = {.triangles = triangles,
                        .replaces_targets = !stage->program->may_discard && !stage->doubts,
                        .tasks = tasks,
                        .tile_size = tile_size};
    for (int location = 0; location < ET_MAX_TARGETS; location++) {
        const et_bound_target *target = &stage->pipeline->targets[location];
        et_target_registers(stage->bound->shader, stage->program, location, job.outputs[location]);
        job.replaces_targets &=
            !target->image.image.data || (!target->blend.is_enabled && !target->blend.kept_channels);
    }
    stage_team team;
    ET_TRY(ET_VARIANT(et_team_form)(&team, stage, &job, error));
    et_parallel(stage->context, count, pixels * stage->program->count, draw_task, &team);
    return ET_VARIANT(et_team_status)(&team, error);
}
