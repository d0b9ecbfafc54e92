/* The shortcut of flood_range.c: a step that gives each texel the same seeds.
 *
 * - Nine taps read each set, so a row of the source is unpacked once into vectors of boxes, as far as it is
 *   needed. A task draws rows that lie a step apart, which share those.
 * - Nearly every set is a lasting seed or a pair of them. So a set is unpacked into two layers, and up to two
 *   winners are found a vector at a time. The rest are left to et_seed_sets_nearest.
 * - The kinds of the vectors show where no tap has a seed, or every texel keeps its own. */
#include "pass/flood/flood_range.h"
#include "raster/quads_inl.h"

#include <assert.h>

#define ET_UNROLL_18 _Pragma("GCC unroll 18")

enum {
    TASK_ROWS = 24,
    LAYER_PLANES = 5, /* four sides and the names */
    SETS_PLANE = 2 * LAYER_PLANES,
    STATES_PLANE,
    ROW_PLANES
};

/* Of a vector of a kept row. */
enum {
    IS_UNPACKED = 1,
    HAS_SECOND_LAYER = 2
};

/* Its planes run from a vector before the row to one after it, which stand for all that lies beyond. */
typedef struct kept_row {
    int y;
    set_row source;
    float *planes;
    uint8_t *states;
} kept_row;

typedef struct step_task {
    flood_draw draw;
    et_rect part;
    int across, up; /* how far the taps lie along x, and 1 if they lie apart along y */
    int worker;
    size_t stride;    /* of the planes */
    int last_vector;  /* its place in them */
    kept_row rows[3]; /* by the taps' y */
} step_task;

/* It is an odd count of cache lines, so that the planes do not compete for the same ones. */
static size_t plane_stride(const et_pass_call *call)
{
    return (size_t)((et_divide_up(call->size.width, ET_MAX_LANES) + 2) | 1) * ET_MAX_LANES;
}

bool ET_VARIANT(et_flood_range_prepare)(flood_job *job)
{
    const et_pass_call *call = job->call;
    const size_t kinds = kinds_stride(call) * (size_t)call->size.height;
    job->grid.kinds = et_scratch(call->context, kinds);
    job->next.kinds = et_scratch(call->context, kinds);
    job->kept_rows = et_scratch(call->context, (size_t)et_context_threads(call->context) * 3 * ROW_PLANES *
                                                   plane_stride(call) * sizeof(float));
    return job->grid.kinds && job->next.kinds && job->kept_rows;
}

ET_NOINLINE void unpack_vector(const step_task *task, const kept_row *row, int place)
{
    const flood_draw *draw = &task->draw;
    const size_t stride = task->stride;
    const int x = place - ET_LANES;
    et_seed_ref each[ET_LANES];
    if (row->source.sets && x >= 0 && x + ET_LANES <= draw->source.width)
        vint_store(each, row_load(&row->source, x, ET_LANES));
    else
        for (int i = 0; i < ET_LANES; i++)
            each[i] = source_set(draw, &row->source, x + i);
    const vint sets = vint_load(each);
    float *first = row->planes + place, *second = first + LAYER_PLANES * stride;
    const et_seed_layer layers[2] = {{first, (et_seed_ref *)(first + 4 * stride)},
                                     {second, (et_seed_ref *)(second + 4 * stride)}};
    const seed_boxes boxes = centre_boxes(draw->job, sets);
    ET_UNROLL
    for (size_t side = 0; side < 4; side++) {
        vec_store(first + side * stride, boxes.sides[side]);
        vec_store(second + side * stride, vec_splat(NAN)); /* never a winner, nor the farther of two */
    }
    vint_store(layers[0].names, sets);
    vint_store(layers[1].names, sets);
    vint_store(first + SETS_PLANE * stride, sets);
    if (mask_any(is_stored(sets)))
        et_seed_sets_split(draw->job->store, each, mask_bits(is_stored(sets)), layers, stride);
    row->states[place / ET_LANES] = mask_any(is_complex(sets)) ? IS_UNPACKED | HAS_SECOND_LAYER : IS_UNPACKED;
}

/* Where the planes hold the vector that starts at column `x`. */
ET_INLINE int place_of(const step_task *task, int x)
{
    return et_clamp(x + ET_LANES, 0, task->last_vector);
}

/* Unpacks a vector if it has not been. */
ET_INLINE unsigned state_of(const step_task *task, const kept_row *row, unsigned vector)
{
    if (!row->states[vector])
        unpack_vector(task, row, (int)vector * ET_LANES);
    return row->states[vector];
}

/* A layer of each tap. */
typedef struct contest {
    const float *planes[18];
    vfloat least[18];
    vfloat limit; /* a seed that may be as near as this is a winner */
} contest;

ET_INLINE vint names_of(const step_task *task, const contest *among, int i)
{
    return vint_load(among->planes[i] + 4 * task->stride);
}

ET_INLINE vmask wins(const contest *among, int i)
{
    return vec_less_equal(among->least[i], among->limit);
}

/* `contenders` has a mask of lanes for each tap. */
ET_NOINLINE void settle_each(const step_task *task, lane_place at, const float *const *planes, int taps,
                             unsigned lanes, const unsigned contenders[9], et_seed_ref *results)
{
    const flood_draw *draw = &task->draw;
    for (; lanes; lanes &= lanes - 1) {
        const int i = __builtin_ctz(lanes), x = at.x + i;
        et_seed_ref tapped[9];
        int count = 0;
        for (int tap = 0; tap < taps; tap++) {
            memcpy(&tapped[count], planes[tap] + SETS_PLANE * task->stride + i, sizeof *tapped);
            count += (int)(contenders[tap] >> i & 1);
        }
        results[i] = et_seed_sets_nearest(draw->job->store, task->worker, tapped, count,
                                          ((float)x + 0.5f) * draw->cell, ((float)at.y + 0.5f) * draw->cell);
    }
}

/* `taps` and `layers` are constants. */
ET_INLINE vint draw_layers(const step_task *task, lane_place at, const float *const *planes, int taps,
                           int layers)
{
    const flood_draw *draw = &task->draw;
    const flood_job *job = draw->job;
    const size_t stride = task->stride;
    const lane2 centre = pixel_centre(at);
    const vfloat x = centre.x.lower * draw->cell, y = centre.y.lower * draw->cell;
    const int count = taps * layers;
    assert(count > 0);
    contest among;
    vfloat limit = vec_splat(INFINITY), farther = limit;
    ET_UNROLL_18
    for (int i = 0; i < count; i++) {
        const float *sides = among.planes[i] =
            planes[i / layers] + (size_t)(i % layers) * LAYER_PLANES * stride;
        const lane squared =
            squared_distances((seed_boxes){{vec_load(sides), vec_load(sides + stride),
                                            vec_load(sides + 2 * stride), vec_load(sides + 3 * stride)}},
                              x, y);
        among.least[i] = squared.lower;
        farther = i % layers ? vec_max(squared.upper, farther) : squared.upper;
        limit = i % layers == layers - 1 ? vec_min(farther, limit) : limit;
    }
    among.limit = vec_min(with_ties(limit), vec_splat(FLT_MAX)); /* which an empty set is beyond */

    const vint none = vint_splat(ET_NO_SEEDS);
    vint first = none;
    ET_UNROLL_18
    for (int i = count - 1; i >= 0; i--)
        first = vint_select(wins(&among, i), names_of(task, &among, i), first);
    vint second = vint_splat(INT32_MAX), last = vint_splat(INT32_MIN); /* the least and greatest other name */
    ET_UNROLL_18
    for (int i = 0; i < count; i++) {
        const vint names = names_of(task, &among, i);
        const vmask is_other = mask_and(wins(&among, i), mask_not(vint_equal(names, first)));
        second = vint_select(is_other, vint_min(second, names), second);
        last = vint_select(is_other, vint_max(last, names), last);
    }
    const vmask keeps_own = keeps_own_seed(draw, at);
    const vint sole = vint_select(keeps_own, centres_at(at), first);
    const vmask is_open = mask_and(mask_first(at.count), mask_not(keeps_own)),
                has_second = mask_not(vint_less(last, second));
    if (!mask_any(mask_and(is_open, mask_or(has_second, is_complex(first)))))
        return sole;

    et_seed_ref results[ET_LANES];
    vint_store(results, sole);
    const vmask is_hard = mask_or(mask_or(is_complex(first), is_complex(second)), vint_less(second, last));
    for (unsigned pairs = mask_bits(mask_and(mask_and(is_open, has_second), mask_not(is_hard))); pairs;
         pairs &= pairs - 1) {
        const int i = __builtin_ctz(pairs);
        results[i] =
            et_seed_pair_keep(job->store, task->worker, (et_seed_ref)first[i], (et_seed_ref)second[i]);
    }
    if (!mask_any(mask_and(is_open, is_hard)))
        return vint_load(results);
    unsigned contenders[9] = {0};
    ET_UNROLL_18
    for (int i = 0; i < count; i++)
        contenders[i / layers] |= mask_bits(wins(&among, i));
    settle_each(task, at, planes, taps, mask_bits(mask_and(is_open, is_hard)), contenders, results);
    return vint_load(results);
}

ET_INLINE vint draw_vector(const step_task *task, lane_place at, int taps)
{
    const flood_draw *draw = &task->draw;
    const int places[3] = {place_of(task, at.x - draw->step), at.x + ET_LANES,
                           place_of(task, at.x + draw->step)};
    const float *planes[9];
    unsigned states = 0;
    ET_UNROLL
    for (int tap = 0; tap < taps; tap++) {
        const kept_row *row = &task->rows[draw->taps.y[tap] + 1];
        const unsigned place = (unsigned)places[draw->taps.x[tap] + 1];
        planes[tap] = row->planes + place;
        states |=
            state_of(task, row, place / ET_LANES) | state_of(task, row, (place + ET_LANES - 1) / ET_LANES);
    }
    return states & HAS_SECOND_LAYER ? draw_layers(task, at, planes, taps, 2)
                                     : draw_layers(task, at, planes, taps, 1);
}

enum {
    MOST_VECTORS = ET_MAX_SIDE / ET_LANES + sizeof(vint)
};

/* Leaves a byte for each of a row's vectors from `first` to `end`, which is 1 if the step may change it. */
ET_INLINE void find_unsettled(const step_task *task, int first, int end, uint8_t *unsettled)
{
    const flood_draw *draw = &task->draw;
    const int count = et_divide_up(draw->source.width, ET_LANES), bytes = sizeof(vint);
    /* In vectors, to the nearer and the farther that a tap's lanes lie in. */
    const int nearer = et_min(task->across / ET_LANES, count),
              far = et_min(et_divide_up(task->across, ET_LANES), count);
    uint8_t room[3 * MOST_VECTORS], *seeded = room + MOST_VECTORS;
    const uint8_t *own = task->rows[1].source.kinds, *below = task->rows[1 - task->up].source.kinds,
                  *above = task->rows[1 + task->up].source.kinds;
    below = below ? below : own;
    above = above ? above : own;
    for (int i = et_max(first - far, 0); i < et_min(end + far, count); i += bytes)
        vint_store(seeded + i, vint_load(own + i) | vint_load(below + i) | vint_load(above + i));
    if (first < far)
        memset(seeded - far, own[0] | below[0] | above[0], (size_t)far);
    if (end + far > count)
        memset(seeded + count, own[count - 1] | below[count - 1] | above[count - 1], (size_t)far);
    for (int i = first; i < end; i += bytes) {
        const vint kinds = vint_load(own + i),
                   keeps_own = own_seed_wins(draw) ? kinds & ~(kinds >> 1) : vint_splat(0);
        const vint tapped = vint_load(seeded + i - far) | vint_load(seeded + i - nearer) |
                            vint_load(seeded + i) | vint_load(seeded + i + nearer) |
                            vint_load(seeded + i + far);
        vint_store(unsettled + i, tapped & ~keeps_own & 0x01010101);
    }
}

ET_INLINE void draw_row(const step_task *task, int y, int taps)
{
    const flood_draw *draw = &task->draw;
    const set_row results = row_of(draw->job, &draw->job->next, y);
    const int first = task->part.x0 / ET_LANES, end = et_divide_up(task->part.x1, ET_LANES);
    assert(results.kinds && task->rows[1].source.kinds);
    uint8_t unsettled[MOST_VECTORS];
    find_unsettled(task, first, end, unsettled);
    memcpy(results.kinds + first, task->rows[1].source.kinds + first, (size_t)(end - first));
    for (int i = first; i < end; i += ET_LANES)
        ET_EACH_BIT (k, mask_bits(mask_and(mask_first(end - i),
                                           vint_less(vint_splat(0), vint_load_u8(unsettled + i))))) {
            const int x = (i + (int)k) * ET_LANES;
            const lane_place at = {x, y, et_min(ET_LANES, draw->source.width - x)};
            row_store(&results, x, at.count, draw_vector(task, at, taps));
        }
}

static void draw_rows(void *shared, int index, int worker)
{
    step_task task = *(const step_task *)shared;
    const flood_draw *draw = &task.draw;
    const int step = draw->step, top = task.part.y0 + index / step * TASK_ROWS * step + index % step;
    task.worker = worker;
    for (size_t i = 0; i < 3; i++) {
        float *planes = (float *)draw->job->kept_rows + (3 * (size_t)worker + i) * ROW_PLANES * task.stride;
        task.rows[i] = (kept_row){INT32_MIN, {0}, planes, (uint8_t *)(planes + STATES_PLANE * task.stride)};
    }
    for (int y = top; y < et_min(top + TASK_ROWS * step, task.part.y1); y += step) {
        const kept_row behind = task.rows[0];
        task.rows[0] = task.rows[1];
        task.rows[1] = task.rows[2];
        task.rows[2] = behind;
        for (int i = 0; i < 3; i++) {
            kept_row *row = &task.rows[i];
            if (row->y != y + (i - 1) * step)
                memset(row->states, 0, task.stride / ET_LANES);
            row->y = y + (i - 1) * step;
            row->source = source_row(draw, row->y);
        }
        if (draw->taps.count == 9)
            draw_row(&task, y, 9);
        else
            draw_row(&task, y, 3);
    }
}

void ET_VARIANT(et_flood_range_step)(const flood_draw *draw, et_rect part)
{
    step_task task = {.draw = *draw,
                      .part = part,
                      .stride = plane_stride(draw->job->call),
                      .last_vector = (et_divide_up(draw->source.width, ET_LANES) + 1) * ET_LANES};
    for (int tap = 0; tap < draw->taps.count; tap++) {
        task.across = et_max(task.across, draw->taps.x[tap] * draw->step);
        task.up |= draw->taps.y[tap] != 0;
    }
    const int height = part.y1 - part.y0;
    et_parallel(draw->job->call->context,
                et_divide_up(height, TASK_ROWS * draw->step) * et_min(draw->step, height),
                2.0 * (part.x1 - part.x0) * height, draw_rows, &task);
}
