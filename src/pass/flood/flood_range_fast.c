/* The shortcut of flood_range.c: a step over a whole grid, which gives each texel the same seeds.
 *
 * - Nine taps read each set, so a row of the source is unpacked once into vectors of boxes, as far as it is
 *   needed. A task draws rows that lie a step apart, which share those.
 * - Nearly every set is a lasting seed or a pair of them. So a set is unpacked into two layers, and up to two
 *   winners are found a vector at a time. The rest are left to et_seed_sets_nearest.
 * - Where no tap has a seed, or a texel holds its own, the set is copied. */
#include "pass/flood/flood_range.h"

#include <assert.h>

#define ET_UNROLL_18 _Pragma("GCC unroll 18")

enum {
    TASK_ROWS = 24,
    RUN = 256,        /* columns that are unpacked together, and drawn while they are in the nearest cache */
    LAYER_PLANES = 5, /* four sides and the names */
    ROW_PLANES = 2 * LAYER_PLANES + 1
};

/* Of a vector of a kept row. */
enum {
    IS_UNPACKED = 1,
    HAS_SECOND_LAYER = 2
};

/* Its planes run from a vector before the row to one after it, which stand for all that lies beyond. */
typedef struct kept_row {
    int y;
    const et_seed_ref *sets; /* NULL if it is skipped */
    float *planes;
    uint8_t *states;
} kept_row;

typedef struct step_task {
    flood_draw draw;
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

char *ET_VARIANT(et_flood_range_rows)(const et_pass_call *call)
{
    return et_scratch(call->context, (size_t)et_context_threads(call->context) * 3 * ROW_PLANES *
                                         plane_stride(call) * sizeof(float));
}

ET_INLINE void unpack_vector(const step_task *task, const kept_row *row, int place)
{
    const flood_draw *draw = &task->draw;
    const size_t stride = task->stride;
    const int x = place - ET_LANES;
    et_seed_ref beyond[ET_LANES];
    const bool is_inside = row->sets && x >= 0 && x + ET_LANES <= draw->source.width;
    for (int i = 0; !is_inside && i < ET_LANES; i++)
        beyond[i] = source_set(draw, row->sets, x + i);
    const et_seed_ref *each = is_inside ? row->sets + x : beyond;
    const vint sets = vint_load(each);
    float *first = row->planes + place, *second = first + LAYER_PLANES * stride;
    const et_seed_layer layers[2] = {{first, (et_seed_ref *)(first + 4 * stride)},
                                     {second, (et_seed_ref *)(second + 4 * stride)}};
    const seed_boxes boxes = centre_boxes(draw->job, sets);
    ET_UNROLL
    for (size_t side = 0; side < 4; side++)
        vec_store(first + side * stride, boxes.sides[side]);
    vint_store(layers[0].names, sets);
    vec_store(second + stride, vec_splat(NAN)); /* so it is never a winner, nor the farther of two */
    if (mask_any(is_stored(sets)))
        et_seed_sets_split(draw->job->store, each, mask_bits(is_stored(sets)), layers, stride);
    row->states[place / ET_LANES] = mask_any(is_complex(sets)) ? IS_UNPACKED | HAS_SECOND_LAYER : IS_UNPACKED;
}

/* Where the planes hold the vector that starts at column `x`. */
ET_INLINE int place_of(const step_task *task, int x)
{
    return et_clamp(x + ET_LANES, 0, task->last_vector);
}

/* Unpacks what a row has under the vectors from column `x` to `end`. */
ET_NOINLINE void unpack_run(const step_task *task, const kept_row *row, int x, int end)
{
    const unsigned last = (unsigned)(place_of(task, end - ET_LANES) + ET_LANES - 1) / ET_LANES;
    for (unsigned vector = (unsigned)place_of(task, x) / ET_LANES; vector <= last; vector++)
        if (!row->states[vector])
            unpack_vector(task, row, (int)vector * ET_LANES);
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
ET_NOINLINE void settle_each(const step_task *task, lane_place at, unsigned lanes,
                             const unsigned contenders[9])
{
    const flood_draw *draw = &task->draw;
    for (; lanes; lanes &= lanes - 1) {
        const int i = __builtin_ctz(lanes), x = at.x + i;
        et_seed_ref tapped[9];
        int count = 0;
        for (int tap = 0; tap < draw->taps.count; tap++) {
            tapped[count] =
                source_set(draw, task->rows[draw->taps.y[tap] + 1].sets, x + draw->taps.x[tap] * draw->step);
            count += (int)(contenders[tap] >> i & 1);
        }
        *set_at(draw->job->next, draw->job, x, at.y) =
            et_seed_sets_nearest(draw->job->store, task->worker, tapped, count,
                                 ((float)x + 0.5f) * draw->cell, ((float)at.y + 0.5f) * draw->cell);
    }
}

/* `taps` and `layers` are constants. */
ET_INLINE void draw_layers(const step_task *task, lane_place at, const float *const *planes, int taps,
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
    vint first = none, second = none;
    ET_UNROLL_18
    for (int i = count - 1; i >= 0; i--)
        first = vint_select(wins(&among, i), names_of(task, &among, i), first);
    ET_UNROLL_18
    for (int i = count - 1; i >= 0; i--) {
        const vint names = names_of(task, &among, i);
        second = vint_select(mask_and(wins(&among, i), mask_not(vint_equal(names, first))), names, second);
    }
    char *results = (char *)set_at(job->next, job, at.x, at.y);
    const vint own =
        words_load((const char *)set_at(job->sets, job, at.x, at.y), sizeof(et_seed_ref), at.count).word[0];
    const vmask keeps_own = own_seed_wins(draw) ? vint_equal(own, centres_at(at)) : mask_first(0);
    words_store(results, sizeof(et_seed_ref), at.count, (vwords){{vint_select(keeps_own, own, first)}});
    const vmask is_open = mask_and(mask_first(at.count), mask_not(keeps_own)),
                has_second = mask_not(vint_equal(second, none));
    if (!mask_any(mask_and(is_open, mask_or(has_second, is_complex(first)))))
        return;

    vmask is_hard = mask_or(is_complex(first), is_complex(second));
    ET_UNROLL_18
    for (int i = 0; i < count; i++) {
        const vint names = names_of(task, &among, i);
        is_hard = mask_or(is_hard, mask_and(mask_and(wins(&among, i), mask_not(vint_equal(names, first))),
                                            mask_not(vint_equal(names, second))));
    }
    for (unsigned pairs = mask_bits(mask_and(mask_and(is_open, has_second), mask_not(is_hard))); pairs;
         pairs &= pairs - 1) {
        const int i = __builtin_ctz(pairs);
        ((et_seed_ref *)results)[i] =
            et_seed_pair_keep(job->store, task->worker, (et_seed_ref)first[i], (et_seed_ref)second[i]);
    }
    if (!mask_any(mask_and(is_open, is_hard)))
        return;
    unsigned contenders[9] = {0};
    ET_UNROLL_18
    for (int i = 0; i < count; i++)
        contenders[i / layers] |= mask_bits(wins(&among, i));
    settle_each(task, at, mask_bits(mask_and(is_open, is_hard)), contenders);
}

ET_INLINE void draw_vector(const step_task *task, lane_place at, int taps)
{
    const flood_draw *draw = &task->draw;
    const float *planes[9];
    unsigned states = 0;
    ET_UNROLL
    for (int tap = 0; tap < taps; tap++) {
        const kept_row *row = &task->rows[draw->taps.y[tap] + 1];
        const unsigned place = (unsigned)place_of(task, at.x + draw->taps.x[tap] * draw->step);
        planes[tap] = row->planes + place;
        states |= row->states[place / ET_LANES] | row->states[(place + ET_LANES - 1) / ET_LANES];
    }
    if (states & HAS_SECOND_LAYER)
        draw_layers(task, at, planes, taps, 2);
    else
        draw_layers(task, at, planes, taps, 1);
}

/* Whether the step leaves a vector's sets as they are. It may say no at the edges. */
ET_INLINE bool is_settled(const step_task *task, const et_seed_ref *const *sources, lane_place at, int taps)
{
    const flood_draw *draw = &task->draw;
    if (at.x < draw->step || at.x + draw->step + ET_LANES > draw->source.width)
        return false;
    const vint sets = vint_load(task->rows[1].sets + at.x);
    vint any = sets;
    ET_UNROLL
    for (int tap = 0; tap < taps; tap++)
        any |= vint_load(sources[tap] + (at.x - draw->step));
    const vmask keeps_own = own_seed_wins(draw) ? vint_equal(sets, centres_at(at)) : mask_first(0);
    return mask_all(mask_or(vint_equal(any, vint_splat(ET_NO_SEEDS)), keeps_own));
}

ET_INLINE void draw_row(const step_task *task, int y, int taps)
{
    const flood_draw *draw = &task->draw;
    const int width = draw->source.width, step = draw->step;
    const et_seed_ref *own = task->rows[1].sets, *sources[9];
    et_seed_ref *results = set_at(draw->job->next, draw->job, 0, y);
    for (int tap = 0; tap < taps; tap++) {
        const et_seed_ref *row = task->rows[draw->taps.y[tap] + 1].sets;
        sources[tap] = (row ? row : own) + et_min((draw->taps.x[tap] + 1) * step, width);
    }
    for (int x = 0; x < width;) {
        for (; is_settled(task, sources, (lane_place){x, y, ET_LANES}, taps); x += ET_LANES)
            vint_store(results + x, vint_load(own + x));
        int end = x + ET_LANES;
        while (end < width && end < x + RUN &&
               !is_settled(task, sources, (lane_place){end, y, ET_LANES}, taps))
            end += ET_LANES;
        for (int tap = 0; tap < taps; tap++) {
            const int dx = draw->taps.x[tap] * step;
            unpack_run(task, &task->rows[draw->taps.y[tap] + 1], x + dx, end + dx);
        }
        for (; x < end; x += ET_LANES)
            draw_vector(task, (lane_place){x, y, et_min(ET_LANES, width - x)}, taps);
    }
}

static void draw_rows(void *shared, int index, int worker)
{
    step_task task = {.draw = *(const flood_draw *)shared, .worker = worker};
    const flood_draw *draw = &task.draw;
    const int step = draw->step, top = index / step * TASK_ROWS * step + index % step;
    task.stride = plane_stride(draw->job->call);
    task.last_vector = (et_divide_up(draw->source.width, ET_LANES) + 1) * ET_LANES;
    for (size_t i = 0; i < 3; i++) {
        float *planes = (float *)draw->job->kept_rows + (3 * (size_t)worker + i) * ROW_PLANES * task.stride;
        task.rows[i] =
            (kept_row){INT32_MIN, NULL, planes, (uint8_t *)(planes + (ROW_PLANES - 1) * task.stride)};
    }
    for (int y = top; y < et_min(top + TASK_ROWS * step, draw->source.height); y += step) {
        const kept_row behind = task.rows[0];
        task.rows[0] = task.rows[1];
        task.rows[1] = task.rows[2];
        task.rows[2] = behind;
        for (int i = 0; i < 3; i++) {
            kept_row *row = &task.rows[i];
            if (row->y != y + (i - 1) * step)
                memset(row->states, 0, task.stride / ET_LANES);
            row->y = y + (i - 1) * step;
            row->sets = source_row(draw, row->y);
        }
        if (draw->taps.count == 9)
            draw_row(&task, y, 9);
        else
            draw_row(&task, y, 3);
    }
}

void ET_VARIANT(et_flood_range_step)(const flood_draw *draw)
{
    flood_draw shared = *draw;
    const et_size grid = draw->source;
    et_parallel(draw->job->call->context, et_divide_up(grid.height, TASK_ROWS * draw->step) * draw->step,
                2.0 * grid.width * grid.height, draw_rows, &shared);
}
