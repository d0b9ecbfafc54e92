/* Smooth normals for the hull: vertices at one position share the sum, over the corners that meet there, of
 * the corner's angle times its normal. */
#include "raster/vertex_inl.h"

#include "base/fail.h"
#include "base/float_mode.h"
#include "base/scalar.h"
#include "image/pixels.h"

/* A large mesh is baked in parts, and all parts finish a step before any starts the next. */
typedef enum bake_step {
    STEP_CLEAR_TABLE,
    STEP_GROUP,
    STEP_CLEAR_SUMS,
    STEP_SUM,
    STEP_FINISH,
    STEP_COUNT
} bake_step;

enum {
    SLOTS_A_VERTEX = 2,
    PREFETCHED_VERTICES = 32
};

typedef float vertex_sum __attribute__((vector_size(4 * sizeof(float))));

/* The sums take the place of the table, once that has served. */
typedef struct bake_memory {
    float *normals;
    uint32_t *leaders; /* one vertex stands for all at its position; which one changes no result */
    vertex_sum *sums;  /* by leader */
    uint64_t *table;   /* open addressing: half of a position's hash, and below it a leader plus 1 */
    size_t table_size;
} bake_memory;

_Static_assert(sizeof(vertex_sum) == SLOTS_A_VERTEX * sizeof(uint64_t), "the sums fit the table");

typedef struct bake_order {
    const et_placed_draw *placed;
    bake_memory all; /* of every mesh */
    bool from_faces;
    bake_step step;
    int part, parts;
} bake_order;

typedef void et_bake_function(const bake_order *order);
ET_DECLARE_VARIANTS(et_bake_function, et_bake_part);

/* The vertices from the least index to the greatest; none if an index is out of range. */
typedef et_vertex_range et_used_function(const et_mesh *mesh);
ET_DECLARE_VARIANTS(et_used_function, et_used_vertices);

static bake_memory memory_of(const bake_order *order)
{
    const bake_memory *all = &order->all;
    const ptrdiff_t first = (order->placed->baked - all->normals) / 3;
    return (bake_memory){all->normals + 3 * first, all->leaders + first, all->sums + first,
                         all->table + SLOTS_A_VERTEX * first,
                         (size_t)SLOTS_A_VERTEX * order->placed->baked_vertices.count};
}

ET_INLINE size_t first_slot(const bake_memory *memory, uint32_t hash)
{
    return (size_t)((uint64_t)(hash >> 1) * memory->table_size >> 31);
}

ET_INLINE const float *baked_position(const et_placed_draw *placed, uint32_t vertex)
{
    return et_stream_at(placed->draw->mesh.positions, 3, placed->baked_vertices.first + vertex);
}

ET_INLINE uint32_t leader_find(const et_placed_draw *placed, const bake_memory *memory, uint32_t vertex,
                               uint32_t hash)
{
    const float *own = baked_position(placed, vertex);
    if (isnan(own[0]) || isnan(own[1]) || isnan(own[2]))
        return vertex; /* they equal nothing, so they would pile up in one slot */
    for (size_t slot = first_slot(memory, hash);; slot = slot + 1 < memory->table_size ? slot + 1 : 0) {
        uint64_t held = __atomic_load_n(&memory->table[slot], __ATOMIC_RELAXED);
        if (!held &&
            __atomic_compare_exchange_n(&memory->table[slot], &held, (uint64_t)hash << 32 | (vertex + 1),
                                        false, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
            return vertex;
        const float *other = baked_position(placed, (uint32_t)held - 1);
        if (held >> 32 == hash && other[0] == own[0] && other[1] == own[1] && other[2] == own[2])
            return (uint32_t)held - 1;
    }
}

static void group_by_position(const et_placed_draw *placed, const bake_memory *memory, et_vertex_range own)
{
    uint32_t *hashes = memory->leaders + own.first; /* until each is replaced by its leader */
    for (uint32_t i = 0; i < own.count; i++)
        hashes[i] = et_position_hash(baked_position(placed, own.first + i));
    for (uint32_t i = 0; i < own.count; i++) {
        if (own.count - i > PREFETCHED_VERTICES)
            __builtin_prefetch(memory->table + first_slot(memory, hashes[i + PREFETCHED_VERTICES]), 1);
        hashes[i] = leader_find(placed, memory, own.first + i, hashes[i]);
    }
}

/* atan2 for a sine above 0, from the series of atan on up to tan(pi / 8). libm's differs between systems.
 * Each is one long chain, so three go side by side. */
ET_INLINE void angles_from(vfloat sine, const vfloat cosines[3], vfloat angles[3])
{
    const float quarter_turn = (float)M_PI_2;
    vmask is_wide[3];
    vfloat ratios[3], series[3] = {{0}};
    ET_UNROLL
    for (int i = 0; i < 3; i++) {
        const vfloat run = vec_abs(cosines[i]), least = vec_min(sine, run), most = vec_max(sine, run);
        is_wide[i] = vec_less(most * 0.41421356f, least);
        ratios[i] = vec_select(is_wide[i], least - most, least) / vec_select(is_wide[i], least + most, most);
    }
    ET_UNROLL
    for (int power = 15; power > 0; power -= 2) {
        ET_UNROLL
        for (int i = 0; i < 3; i++)
            series[i] = 1 / (float)power - series[i] * (ratios[i] * ratios[i]);
    }
    ET_UNROLL
    for (int i = 0; i < 3; i++) {
        const vfloat small =
            series[i] * ratios[i] + vec_select(is_wide[i], vec_splat(quarter_turn / 2), vec_splat(0));
        const vfloat acute = vec_select(vec_less(vec_abs(cosines[i]), sine), quarter_turn - small, small);
        angles[i] = vec_select(vec_less(cosines[i], vec_splat(0)), 2 * quarter_turn - acute, acute);
    }
}

/* Angle times normal. A triangle with no area, or with a corner that is not finite, adds nothing. */
ET_NOINLINE void corner_terms(const et_mesh *mesh, const vertex_indices *indices, bool from_faces,
                              lane_quads terms[3])
{
    lane3 positions[3], normals[3];
    positions_fetch(mesh, indices, positions);
    const lane3 face = face_normal(positions);
    const vfloat sine = lane3_dot(face, face_cross(positions)).value;
    const lane_mask counts = {mask_and(vec_less(vec_splat(0), sine), vec_less(sine, vec_splat(INFINITY)))};
    if (from_faces || !mesh->normals.data)
        normals[0] = normals[1] = normals[2] = face;
    else
        normals_fetch(mesh, indices, positions, normals);
    vfloat cosines[3], angles[3];
    ET_UNROLL
    for (int corner = 0; corner < 3; corner++)
        cosines[corner] = lane3_dot(lane3_sub(positions[(corner + 1) % 3], positions[corner]),
                                    lane3_sub(positions[(corner + 2) % 3], positions[corner]))
                              .value;
    angles_from(sine, cosines, angles);
    ET_UNROLL
    for (int corner = 0; corner < 3; corner++) {
        const lane3 term = lane3_select(counts, lane3_times(normals[corner], (lane){angles[corner]}),
                                        lane3_splat(lane_const(0)));
        quads_turn(term.x.value, term.y.value, term.z.value, vec_splat(0), &terms[corner]);
    }
}

/* Every part goes through all triangles and adds only to its own leaders, so each sum keeps its order. */
static void sum_corners(const bake_order *order, const bake_memory *memory, et_vertex_range own)
{
    const et_mesh *mesh = &order->placed->draw->mesh;
    const uint32_t first_vertex = order->placed->baked_vertices.first;
    vertex_sum *sums = memory->sums;
    for (uint32_t first = 0; first < mesh->triangle_count; first += ET_LANES) {
        const int count = et_min(ET_LANES, (int)(mesh->triangle_count - first));
        vertex_indices indices, leaders;
        indices_of_run(mesh, first, count, &indices);
        vmask has_own = mask_first(0);
        ET_UNROLL
        for (int part = 0; part < VERTICES_A_VECTOR; part += ET_LANES) {
            const vint found = (vint)vec_gather((const float *)memory->leaders,
                                                (vint)((vuint)vint_load(indices.of + part) - first_vertex));
            vint_store(leaders.of + part, found);
            has_own = mask_or(has_own, vint_equal(found, vint_clamp(found, (int32_t)own.first,
                                                                    (int32_t)(own.first + own.count) - 1)));
        }
        if (!mask_any(has_own))
            continue;
        lane_quads terms[3];
        corner_terms(mesh, &indices, order->from_faces, terms);
        for (int i = 0; i < count; i++) {
            ET_UNROLL
            for (int corner = 0; corner < 3; corner++) {
                const uint32_t leader = leaders.of[3 * i + corner];
                vertex_sum term;
                quads_copy_lane(&terms[corner], i, &term);
                if (leader - own.first < own.count)
                    sums[leader] += term;
            }
        }
    }
}

static void make_unit(const bake_memory *memory, et_vertex_range own)
{
    for (size_t first = own.first, end = first + own.count; first < end; first += ET_LANES) {
        const int count = end - first < ET_LANES ? (int)(end - first) : ET_LANES;
        const float *records[ET_LANES];
        ET_UNROLL
        for (int i = 0; i < ET_LANES; i++)
            records[i] = (const float *)&memory->sums[memory->leaders[first + (size_t)(i < count ? i : 0)]];
        vfloat sum[4];
        quads_gather(records, 0, sum);
        const lane3 unit = unit_or_zero((lane3){{sum[0]}, {sum[1]}, {sum[2]}});
        words_store((char *)(memory->normals + 3 * first), 3 * sizeof(float), count,
                    (vwords){{(vint)unit.x.value, (vint)unit.y.value, (vint)unit.z.value}});
    }
}

et_vertex_range ET_VARIANT(et_used_vertices)(const et_mesh *mesh)
{
    const vint limit = vint_splat((int32_t)mesh->vertex_count);
    vint least = limit, greatest = vint_splat(0);
    for (uint32_t first = 0; first < mesh->triangle_count; first += ET_LANES) {
        vertex_indices indices;
        indices_of_run(mesh, first, et_min(ET_LANES, (int)(mesh->triangle_count - first)), &indices);
        ET_UNROLL
        for (int part = 0; part < VERTICES_A_VECTOR; part += ET_LANES) {
            least = vint_min(least, vint_load(indices.of + part));
            greatest = vint_max(greatest, vint_load(indices.of + part));
        }
    }
    int low = least[0], high = greatest[0];
    for (int i = 1; i < ET_LANES; i++) {
        low = et_min(low, least[i]);
        high = et_max(high, greatest[i]);
    }
    const bool is_valid = 0 <= low && low <= high && high < limit[0];
    return (et_vertex_range){is_valid ? (uint32_t)low : 0, is_valid ? (uint32_t)(high - low) + 1 : 0};
}

void ET_VARIANT(et_bake_part)(const bake_order *order)
{
    const bake_memory memory = memory_of(order);
    const uint64_t count = order->placed->baked_vertices.count, part = (uint64_t)order->part,
                   parts = (uint64_t)order->parts;
    const uint32_t first = (uint32_t)(count * part / parts);
    const et_vertex_range own = {first, (uint32_t)(count * (part + 1) / parts) - first};
    if (order->step == STEP_CLEAR_TABLE || order->step == STEP_CLEAR_SUMS) {
        memset(memory.sums + first, 0, own.count * sizeof *memory.sums);
    } else if (order->step == STEP_GROUP) {
        group_by_position(order->placed, &memory, own);
    } else if (order->step == STEP_SUM) {
        sum_corners(order, &memory, own);
    } else {
        make_unit(&memory, own);
    }
}

#if ET_FIRST_VARIANT

void et_flat_normal(const et_mesh *mesh, uint32_t triangle, float normal[3])
{
    ET_FLOAT_MODE_SCOPE(ET_FLUSH_DENORMALS);
    vertex_indices indices;
    lane3 positions[3];
    indices_of_run(mesh, triangle, 1, &indices);
    positions_fetch(mesh, &indices, positions);
    const lane3 unit = face_normal(positions);
    normal[0] = unit.x.value[0];
    normal[1] = unit.y.value[0];
    normal[2] = unit.z.value[0];
}

enum {
    MIN_PART_TRIANGLES = 4096,
    NANOSECONDS_A_TRIANGLE = 4 /* in each step */
};

typedef struct bake_job {
    const et_placed_draw *draws;
    et_bake_function *bake;
    int threads;
    double triangles;
    bake_order order;
} bake_job;

/* Instances follow each other, and share one bake. */
static bool repeats_previous(const et_placed_draw *draws, size_t index)
{
    return index > 0 && draws[index - 1].draw->outlined &&
           et_same_mesh(&draws[index - 1].draw->mesh, &draws[index].draw->mesh);
}

/* 0 if it needs no bake of its own. A mesh is split only as far as it outweighs the others. */
static int parts_of(const bake_job *job, size_t index)
{
    if (!job->draws[index].baked || repeats_previous(job->draws, index))
        return 0;
    const int triangles = (int)job->draws[index].draw->mesh.triangle_count;
    const bool is_large = 4.0 * triangles * job->threads > job->triangles;
    return is_large ? et_clamp(triangles / MIN_PART_TRIANGLES, 1, job->threads) : 1;
}

static void whole_mesh_task(void *shared, int task, __attribute__((unused)) int worker)
{
    const bake_job *job = shared;
    if (parts_of(job, (size_t)task) != 1)
        return;
    for (bake_step step = 0; step < STEP_COUNT; step++)
        job->bake(&(bake_order){&job->draws[task], job->order.all, job->order.from_faces, step, 0, 1});
}

static void part_task(void *shared, int task, __attribute__((unused)) int worker)
{
    const bake_job *job = shared;
    bake_order order = job->order;
    order.part = task;
    job->bake(&order);
}

static void bake_all(et_context *context, bake_job *job, size_t count)
{
    et_parallel(context, (int)count, job->triangles * NANOSECONDS_A_TRIANGLE * STEP_COUNT, whole_mesh_task,
                job);
    for (size_t i = 0; i < count; i++) {
        bake_order *order = &job->order;
        order->placed = &job->draws[i];
        order->parts = parts_of(job, i);
        for (order->step = 0; order->parts > 1 && order->step < STEP_COUNT; order->step++)
            et_parallel(context, order->parts,
                        (double)NANOSECONDS_A_TRIANGLE * order->placed->draw->mesh.triangle_count, part_task,
                        job);
    }
}

et_status et_bake_normals_into(et_context *context, const et_hull_settings *hull, et_placed_draw *draws,
                               size_t count, et_block *block, size_t offset, et_error *error)
{
    static et_bake_function *const variants[ET_ISA_COUNT] = ET_EXACT_VARIANTS(et_bake_part);
    static et_used_function *const used[ET_ISA_COUNT] = ET_EXACT_VARIANTS(et_used_vertices);
    bake_job job = {draws,
                    variants[et_context_isa(context)],
                    et_context_threads(context),
                    0,
                    {.from_faces = hull->normals == ET_HULL_NORMALS_BAKED_FACES}};
    size_t vertices = 0;
    for (size_t i = 0; i < count; i++) {
        const et_draw *draw = draws[i].draw;
        if (!draw->outlined || !et_hull_bakes(hull, &draw->mesh))
            continue;
        const bool repeats = repeats_previous(draws, i);
        draws[i].baked_vertices =
            repeats ? draws[i - 1].baked_vertices : used[et_context_isa(context)](&draw->mesh);
        if (draw->mesh.triangle_count && !draws[i].baked_vertices.count)
            return ET_FAIL(error, ET_ERROR_ARGUMENT, "an index is out of range");
        vertices += repeats ? 0 : draws[i].baked_vertices.count;
        job.triangles += repeats ? 0 : draw->mesh.triangle_count;
    }
    if (!vertices)
        return ET_OK;
    vertex_sum *sums = et_scratch(context, vertices * (sizeof *sums + sizeof(uint32_t)));
    if (!sums || !block || !et_block_reserve(block, offset + 3 * vertices * sizeof(float), 0))
        return ET_OUT_OF_MEMORY(error);
    float *memory = (float *)((char *)block->data + offset);
    job.order.all = (bake_memory){memory, (uint32_t *)(sums + vertices), sums, (uint64_t *)sums, 0};
    for (size_t i = 0; i < count; i++) {
        if (!draws[i].baked_vertices.count)
            continue;
        const bool repeats = repeats_previous(draws, i);
        draws[i].baked = repeats ? draws[i - 1].baked : memory;
        memory += repeats ? 0 : (size_t)3 * draws[i].baked_vertices.count;
    }
    bake_all(context, &job, count);
    return ET_OK;
}

et_status et_bake_normals(et_context *context, const et_hull_settings *hull, et_placed_draw *draws,
                          size_t count, et_error *error)
{
    return et_bake_normals_into(context, hull, draws, count, et_scratch_block(context), 0, error);
}

#endif
