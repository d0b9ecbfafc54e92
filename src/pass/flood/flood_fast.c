/* A shortcut for the jump flood.
 *
 * - Each row carries a bit for each pixel that may hold a seed. A step runs only on the vectors that have
 * such a pixel, other than one that is its own seed. The others are written without reading anything.
 * - Nothing is written in the cells that no step reads.
 * - Short steps follow each other down a band, and keep between them only the rows that the next one reads.
 * - Seeds stay decoded, and are rounded only where storing them would change them. */
#include "pass/flood/flood_inl.h"
#include "pass/flood/row_bits.h"
#include "raster/quads_inl.h"

#include <assert.h>

/* What is known of a cell. */
enum {
    CELL_SEEDED = 1,
    CELL_SETTLED = 2, /* every pixel is its own seed */
    CELL_LIVE = 4,    /* it may change */
    CELL_READ = 8,    /* a live cell may read it */
    CELL_MARK = 16    /* for spread_flag */
};

enum {
    MAX_CHAIN = 8, /* stages that go down a band together */
    MAX_HALO = 8,  /* rows on each side of a band, which the first of them must also draw */
    RING_ROWS = 2 * MAX_HALO + MAX_CHAIN
};

typedef struct cell_map {
    const flood_job *flood;
    uint8_t *cells;
    int columns, rows;
    bool can_settle;   /* a full pixel's seed is its centre, which no other can beat */
    double live_share; /* of the cells */
} cell_map;

/* Each row holds the seeds' x, then their y, then its bits. */
typedef struct seed_grid {
    float *rows;
    et_size size;
    int kept;          /* rows, as a ring */
    int pitch, stride; /* floats in each of the two, and in all three */
    int scale;         /* pixels of the frame in one of the grid's */
} seed_grid;

/* One stage. */
typedef struct jump_job {
    const flood_job *flood;
    const cell_map *map;
    /* A row without seeds, for taps that are skipped beyond the border. Each worker's RING_ROWS follow it. */
    float *no_row;
    et_flood_stage_kind kind;
    seed_grid from, to;
    et_flood_taps taps;
    int step, reach_x, reach_y; /* in the grid's pixels */
    bool rounds;                /* storing may change the seeds, and they will be read again */
    bool is_rested; /* an earlier stage has written its grid: where no step runs now, none ran then */
    bool is_last;   /* it writes the outputs, in place of seeds */
} jump_job;

typedef struct stage_chain {
    jump_job stages[MAX_CHAIN];
    int count, halo;
} stage_chain;

ET_INLINE float *grid_row(const seed_grid *grid, int y)
{
    return grid->rows + (ptrdiff_t)(y % grid->kept) * grid->stride;
}

ET_INLINE uint64_t *row_bits(float *row, int pitch)
{
    return (uint64_t *)(row + 2 * (ptrdiff_t)pitch);
}

ET_INLINE vseed row_load(const float *row, int pitch, int x)
{
    /* GCC would pass vec_load through the stack. */
    typedef vfloat unaligned __attribute__((aligned(4), may_alias));
    return (vseed){*(const unaligned *)(row + x), *(const unaligned *)(row + pitch + x)};
}

ET_INLINE vseed row_gather(const float *row, int pitch, vint x)
{
    return (vseed){vec_gather(row, x), vec_gather(row + pitch, x)};
}

ET_INLINE void row_store(float *row, int pitch, int x, vseed seed)
{
    vec_store(row + x, seed.x);
    vec_store(row + pitch + x, seed.y);
}

ET_INLINE vseed grid_centre(const seed_grid *grid, lane_place at)
{
    const vseed centre = vseed_at_centre(at);
    return (vseed){centre.x * (float)grid->scale, centre.y * (float)grid->scale};
}

static bool is_half_size(const flood_job *flood)
{
    return flood->call->settings->flood.schedule == ET_SCHEDULE_HALF_SIZE;
}

static void classify_cells(const void *shared, et_rect band, __attribute__((unused)) int worker)
{
    const cell_map *map = shared;
    const flood_job *flood = map->flood;
    uint8_t *cells = map->cells + (ptrdiff_t)band.y0 / CELL * map->columns;
    for (int word = 0; word < flood->words; word++) {
        uint64_t seeded = 0, full = UINT64_MAX;
        for (int y = band.y0; y < band.y1; y++) {
            seeded |= flood->seeded[y * flood->words + word];
            full &= flood->full[y * flood->words + word];
        }
        for (int bit = 0; bit < WORD_BITS; bit += CELL)
            *cells++ =
                (uint8_t)(((uint16_t)(seeded >> bit) ? CELL_SEEDED : 0) |
                          (map->can_settle && (uint16_t)(full >> bit) == UINT16_MAX ? CELL_SETTLED : 0));
    }
}

/* Sets `to` within `radius` cells of any that has `from`, along one line. */
static void spread_along(uint8_t *line, int count, ptrdiff_t stride, int radius, int from, int to)
{
    int last = -radius - 1;
    for (int ahead = 0; ahead < count + radius; ahead++) {
        if (ahead < count && (line[ahead * stride] & from))
            last = ahead;
        const int index = ahead - radius;
        if (index >= 0)
            line[index * stride] =
                (uint8_t)((line[index * stride] & ~to) | (index - last <= radius ? to : 0));
    }
}

static void spread_flag(const cell_map *map, int pixels, int from, int to)
{
    const int radius = et_min(et_divide_up(pixels, CELL), et_max(map->columns, map->rows));
    for (int row = 0; row < map->rows; row++)
        spread_along(map->cells + (ptrdiff_t)row * map->columns, map->columns, 1, radius, from, CELL_MARK);
    for (int column = 0; column < map->columns; column++)
        spread_along(map->cells + column, map->rows, map->columns, radius, CELL_MARK, to);
}

static void find_live_cells(cell_map *map, const et_flood_stages *stages)
{
    const int count = map->columns * map->rows;
    map->live_share = 1;
    if (is_half_size(map->flood)) {
        memset(map->cells, CELL_LIVE | CELL_READ, (size_t)count);
        return;
    }
    int longest = 0, live = 0;
    for (int i = 0; i < stages->count; i++)
        longest = et_max(longest, stages->of[i].jump);
    et_for_each_tile(map->flood->call->context,
                     (et_tiling){map->flood->call->size, {ET_MAX_SIDE, CELL}, 0.005}, classify_cells, map);
    spread_flag(map, stages->reach, CELL_SEEDED, CELL_LIVE);
    for (int i = 0; i < count; i++) {
        if (map->cells[i] & CELL_SETTLED)
            map->cells[i] &= (uint8_t)~CELL_LIVE;
        live += (map->cells[i] & CELL_LIVE) != 0;
    }
    spread_flag(map, longest, CELL_LIVE, CELL_READ);
    map->live_share = (double)live / count;
}

/* Whether any of the word's cells has the flag. */
ET_INLINE bool word_has(const cell_map *map, int word, int y, uint8_t flag)
{
    _Static_assert(WORD_BITS / CELL == sizeof(uint32_t), "a word has four cells");
    uint32_t cells;
    memcpy(&cells, map->cells + (ptrdiff_t)y / CELL * map->columns + word * (ptrdiff_t)sizeof cells,
           sizeof cells);
    return cells & flag * 0x01010101U;
}

ET_INLINE const uint64_t *settled_bits(const jump_job *job, int y)
{
    return job->map->can_settle ? job->flood->full + (ptrdiff_t)y * job->flood->words
                                : row_bits(job->no_row, job->to.pitch);
}

/* What a vector holds if no step runs on it. */
ET_INLINE vseed resting_seed(vmask is_settled, lane_place at)
{
    return vseed_select(is_settled, vseed_at_centre(at), vseed_none());
}

ET_INLINE void rest_row(const jump_job *job, int y, float *row)
{
    const uint64_t *settled = settled_bits(job, y);
    const int width = job->to.size.width, pitch = job->to.pitch;
    for (int word = 0; word < row_words(width); word++) {
        if (!word_has(job->map, word, y, CELL_READ))
            continue;
        uint64_t bits = settled[word];
        const int end = et_min((word + 1) * WORD_BITS, width);
        vseed centre = vseed_at_centre((lane_place){word * WORD_BITS, y, ET_LANES});
        for (int x = word * WORD_BITS; x < end; x += ET_LANES, bits >>= ET_LANES, centre.x += ET_LANES)
            row_store(row, pitch, x, vseed_select(mask_of_bits((unsigned)bits), centre, vseed_none()));
    }
}

ET_NOINLINE void rest_outputs(const jump_job *job, int y)
{
    const et_slot *seeds = &job->flood->call->buffers[ET_BUFFER_SEEDS],
                  distance = job->flood->call->buffers[ET_BUFFER_DISTANCE];
    const uint64_t *settled = settled_bits(job, y);
    const int width = job->to.size.width,
              whole = distance.image.format == ET_FORMAT_R32F ? width - width % ET_LANES : 0;
    if (seeds->image.data)
        ET_EACH_PLACE (at, ((et_rect){0, y, width, y + 1}))
            lane_store(
                seeds, ET_FORMAT_RG32F, at,
                vseed_encode(job->flood, at, resting_seed(mask_of_bits(vector_bits(settled, at.x)), at)));
    if (!distance.image.data)
        return;
    char *row = et_image_row(&distance.image, y);
    const char *next = et_image_row(&distance.image, et_min(y + 1, distance.image.height - 1));
    for (int x = 0; x < width; x += ET_LANES) {
        const vfloat value =
            vec_select(mask_of_bits(vector_bits(settled, x)), vec_splat(0), vec_splat(INFINITY));
        if (x >= whole) {
            lane_store_one(&distance, ET_FORMAT_R32F, (lane_place){x, y, et_min(ET_LANES, width - x)},
                           lane_exact(value));
            continue;
        }
        __builtin_prefetch(next + (size_t)x * sizeof(float), 1, 2);
        vec_store(row + (size_t)x * sizeof(float), value);
    }
}

ET_INLINE void store_step(const jump_job *job, float *row, lane_place at, vseed seed)
{
    if (job->is_last)
        store_result(job->flood, (lane_place){at.x, at.y, et_min(ET_LANES, job->to.size.width - at.x)}, seed);
    else
        row_store(row, job->to.pitch, at.x, job->rounds ? vseed_stored(job->flood, at, seed) : seed);
}

/* Writes the row as if no step ran on it, and lists the vectors on which one must. */
static int begin_row(const jump_job *job, int y, float *row, const uint64_t *may_hold, uint16_t *list)
{
    if (job->is_last) {
        rest_outputs(job, y);
    } else {
        memcpy(row_bits(row, job->to.pitch), may_hold,
               (size_t)row_words(job->to.size.width) * sizeof *may_hold);
        if (!job->is_rested)
            rest_row(job, y, row);
    }
    return vectors_list(may_hold, settled_bits(job, y), job->to.size.width, list);
}

typedef uint16_t vector_list[ET_MAX_SIDE / ET_LANES + 1];

static void place_seeds(const jump_job *job, int y, float *row)
{
    const flood_job *flood = job->flood;
    const uint64_t *seeded = flood->seeded + (ptrdiff_t)y * flood->words,
                   *full = flood->full + (ptrdiff_t)y * flood->words;
    const et_image *silhouette = et_call_image(flood->call, ET_BUFFER_SILHOUETTE);
    const int bytes = et_formats[silhouette->format].bytes, ahead = et_min(y + 3, silhouette->height - 1);
    vector_list list;
    const int count = begin_row(job, y, row, seeded, list);
    for (int i = 0; i < count; i++) {
        const lane_place at = {list[i], y, et_min(ET_LANES, job->to.size.width - list[i])};
        __builtin_prefetch(pixel_address(silhouette, at.x, ahead, bytes));
        /* The masks say all but where a partly covered pixel puts its seed. */
        const unsigned own = vector_bits(seeded, at.x);
        vseed seed = own & ~vector_bits(full, at.x) ? vseed_of(seed_from_silhouette(flood->call, at))
                                                    : resting_seed(mask_of_bits(own), at);
        if (job->is_last) {
            store_result(flood, at, seed);
            continue;
        }
        if (job->rounds)
            seed = vseed_stored(flood, at, seed);
        /* Infinite coverage moves a seed beside it to NaN, which no step takes. */
        row_store(row, job->to.pitch, at.x, vseed_select(vec_is_number(seed.x + seed.y), seed, vseed_none()));
    }
}

ET_NOINLINE vseed row_load_across_border(const jump_job *job, const float *row, int x)
{
    const int pitch = job->from.pitch, last = job->from.size.width - 1;
    const bool skips = job->flood->call->settings->flood.border == ET_BORDER_SKIP;
    if (x > last || x + ET_LANES <= 0) {
        const float *end = row + et_clamp(x, 0, last);
        return skips ? vseed_none() : (vseed){vec_splat(end[0]), vec_splat(end[pitch])};
    }
    const vint columns = vint_ramp() + x, clamped = vint_clamp(columns, 0, last);
    const vseed seed = row_gather(row, pitch, clamped);
    return skips ? vseed_select(vint_equal(columns, clamped), seed, vseed_none()) : seed;
}

/* `rows` are those of the taps. */
ET_NOINLINE vseed nearest_at_border(const jump_job *job, float *const rows[3], lane_place at)
{
    const vseed centre = grid_centre(&job->to, at);
    nearest_seed best = nearest_none();
    for (int tap = 0; tap < job->taps.count; tap++) {
        const float *row = rows[1 + job->taps.y[tap]];
        const int x = at.x + job->taps.x[tap] * job->step;
        best = keep_nearer(best,
                           x < 0 || x + ET_LANES > job->from.size.width ? row_load_across_border(job, row, x)
                                                                        : row_load(row, job->from.pitch, x),
                           centre);
    }
    return best.seed;
}

/* The CPU does not foresee so many rows, each with gaps. */
ET_INLINE void prefetch_seeds(const float *row, int pitch, int x)
{
    __builtin_prefetch(row + x, 0, 2);
    __builtin_prefetch(row + pitch + x, 0, 2);
}

ET_INLINE void step_vectors(const jump_job *shared, float *const rows[3], int y, float *row,
                            const uint16_t *list, int count, bool is_separable)
{
    const jump_job job = *shared; /* a copy, which the stores cannot alias */
    const int width = job.from.size.width, pitch = job.from.pitch, reach = job.reach_x,
              taps = is_separable ? 3 : 9;
    const float *firsts[9] = {0}; /* of the taps of the vector at `reach` */
    ET_UNROLL
    for (int tap = 0; tap < taps; tap++)
        firsts[tap] = rows[1 + job.taps.y[tap]] + (reach < width ? (1 + job.taps.x[tap]) * reach : 0);
    const bool reads_frame = job.from.kept == job.from.size.height;
    const float *next = grid_row(&job.from, et_min(y + job.reach_y + 1, job.from.size.height - 1));
    const float *next_written =
        !job.is_last && y + 1 < job.to.kept && job.to.kept == job.to.size.height ? row + job.to.stride : NULL;
    const vseed origin = grid_centre(&job.to, (lane_place){0, y, ET_LANES});
    for (int i = 0; i < count; i++) {
        const lane_place at = {list[i], y, ET_LANES};
        if (reads_frame)
            prefetch_seeds(next, pitch, at.x);
        if (next_written)
            prefetch_seeds(next_written, pitch, at.x);
        if (at.x < reach || at.x + ET_LANES + reach > width) {
            store_step(&job, row, at, nearest_at_border(shared, rows, at));
            continue;
        }
        const vseed centre = {origin.x + vec_from_int(vint_splat(at.x * job.to.scale)), origin.y},
                    first = row_load(firsts[0], pitch, at.x - reach);
        nearest_seed best = {first, vseed_squared_distance(first, centre)};
        ET_UNROLL
        for (int tap = 1; tap < taps; tap++)
            best = keep_nearer(best, row_load(firsts[tap], pitch, at.x - reach), centre);
        store_step(&job, row, at, best.seed);
    }
}

static void step_row(const jump_job *job, int y, float *row)
{
    const bool skips = job->flood->call->settings->flood.border == ET_BORDER_SKIP;
    const et_size size = job->from.size;
    const int pitch = job->from.pitch;
    float *rows[3];
    for (int i = 0; i < 3; i++) {
        const int wanted = y + (i - 1) * job->reach_y, clamped = et_clamp(wanted, 0, size.height - 1);
        rows[i] = skips && wanted != clamped ? job->no_row : grid_row(&job->from, clamped);
    }
    uint64_t may_hold[MAX_ROW_WORDS];
    for (int word = 0; word < row_words(size.width); word++)
        may_hold[word] =
            row_bits(rows[0], pitch)[word] | row_bits(rows[1], pitch)[word] | row_bits(rows[2], pitch)[word];
    bits_spread(may_hold, size.width, job->reach_x);
    vector_list list;
    const int count = begin_row(job, y, row, may_hold, list);
    if (job->taps.count == 9)
        step_vectors(job, rows, y, row, list, count, false);
    else
        step_vectors(job, rows, y, row, list, count, true);
}

/* A pixel of the half-size grid takes the nearest of its four, tried row by row. */
ET_INLINE vseed reduced_seed(const jump_job *job, const float *const rows[2], lane_place at)
{
    const seed_grid *from = &job->from;
    const bool is_inside = 2 * (at.x + ET_LANES) <= from->size.width;
    const vseed centre = grid_centre(&job->to, at);
    nearest_seed best = nearest_none();
    for (int row = 0; row < 2; row++) {
        vseed pair[2];
        ET_UNROLL
        for (int i = 0; i < 2; i++)
            pair[i] = is_inside ? row_load(rows[row], from->pitch, 2 * at.x + i * ET_LANES)
                                : row_gather(rows[row], from->pitch,
                                             vint_min(vint_ramp() + (2 * at.x + i * ET_LANES),
                                                      vint_splat(from->size.width - 1)));
        const vint x[2] = {(vint)pair[0].x, (vint)pair[1].x}, y[2] = {(vint)pair[0].y, (vint)pair[1].y};
        best =
            keep_nearer(best, (vseed){(vfloat)vint_even(x[0], x[1]), (vfloat)vint_even(y[0], y[1])}, centre);
        best = keep_nearer(best, (vseed){(vfloat)vint_odd(x[0], x[1]), (vfloat)vint_odd(y[0], y[1])}, centre);
    }
    return best.seed;
}

ET_INLINE vseed enlarged_seed(const float *row, int pitch, int x)
{
    const vseed seeds = row_load(row, pitch, x / 2);
    vint xs[2], ys[2];
    vint_zip((vint)seeds.x, (vint)seeds.x, xs);
    vint_zip((vint)seeds.y, (vint)seeds.y, ys);
    return (vseed){(vfloat)xs[0], (vfloat)ys[0]};
}

static void resize_row(const jump_job *shared, int y, float *row)
{
    const jump_job job = *shared; /* a copy, which the stores cannot alias */
    const bool reduces = job.kind == ET_STAGE_REDUCE;
    const int width = job.to.size.width, pitch = job.to.pitch, first = reduces ? 2 * y : y / 2;
    const float *const rows[2] = {grid_row(&job.from, first),
                                  grid_row(&job.from, et_min(first + 1, job.from.size.height - 1))};
    for (int word = 0; word < row_words(width); word++) {
        uint64_t holds = 0;
        for (int bit = 0, x = word * WORD_BITS; bit < WORD_BITS && x < width;
             bit += ET_LANES, x += ET_LANES) {
            const vseed seed = reduces ? reduced_seed(&job, rows, (lane_place){x, y, ET_LANES})
                                       : enlarged_seed(rows[0], pitch, x);
            row_store(row, pitch, x, seed);
            holds |= (uint64_t)mask_bits(vec_less(seed.y, vec_splat(INFINITY))) << bit;
        }
        row_bits(row, pitch)[word] = holds;
    }
    bits_clear_past(row_bits(row, pitch), width);
}

static bool is_row_read(const cell_map *map, int y)
{
    for (int word = 0; word < map->flood->words; word++)
        if (word_has(map, word, y, CELL_READ))
            return true;
    return false;
}

static void draw_row(const jump_job *job, int y)
{
    float *row = job->is_last ? job->no_row : grid_row(&job->to, y); /* the last stage writes none */
    if (!is_row_read(job->map, y))
        begin_row(job, y, row, row_bits(job->no_row, job->to.pitch), (uint16_t[1]){0});
    else if (job->kind == ET_STAGE_SEED)
        place_seeds(job, y, row);
    else if (job->kind == ET_STAGE_STEP)
        step_row(job, y, row);
    else
        resize_row(job, y, row);
}

/* Each stage lags behind the one before by as many rows as it reaches. */
static void draw_band(const void *shared, et_rect band, int worker)
{
    stage_chain chain = *(const stage_chain *)shared;
    float *ring = chain.stages[0].no_row + (1 + (ptrdiff_t)worker * RING_ROWS) * chain.stages[0].to.stride;
    for (jump_job *job = chain.stages + 1; job < chain.stages + chain.count; job++) {
        job->from.rows = ring;
        job->from.kept = 2 * job->reach_y + 1;
        job[-1].to = job->from;
        ring += (ptrdiff_t)job->from.kept * job->from.stride;
    }
    const int height = chain.stages[0].to.size.height;
    for (int lead = band.y0 - chain.halo; lead < band.y1 + chain.halo; lead++)
        for (int i = 0, lag = 0; i < chain.count; i++) {
            lag += i ? chain.stages[i].reach_y : 0;
            const int y = lead - lag;
            if (y >= et_max(band.y0 - (chain.halo - lag), 0) && y < height)
                draw_row(&chain.stages[i], y);
        }
}

/* The stage after `job`. The rounding of the last is left to the outputs. */
static jump_job next_stage(jump_job job, et_flood_stage stage, bool is_last)
{
    const et_pass_call *call = job.flood->call;
    const et_seed_storage *storage = &job.flood->storage;
    const bool is_separable = call->settings->flood.method == ET_FLOOD_SEPARABLE;
    job.kind = stage.kind;
    job.from = job.to;
    job.to.size = et_flood_grid_size(call->size, stage.scale);
    job.to.kept = job.to.size.height;
    job.to.scale = stage.scale;
    job.taps = et_flood_taps_of(&call->settings->flood, stage.along_y);
    job.step = stage.jump;
    job.reach_x = stage.along_y ? 0 : stage.jump;
    job.reach_y = is_separable && !stage.along_y ? 0 : stage.jump;
    job.rounds = stage.kind == ET_STAGE_SEED ? !storage_is_lossless(storage) : et_seeds_drift(storage);
    job.is_last = is_last;
    return job;
}

static bool chain_takes(const stage_chain *chain, const jump_job *job)
{
    return job->kind == ET_STAGE_STEP && chain->count < MAX_CHAIN && chain->halo + job->reach_y <= MAX_HALO;
}

static void chain_draw(const stage_chain *chain)
{
    const jump_job *last = &chain->stages[chain->count - 1];
    et_context *context = last->flood->call->context;
    const int rows =
        et_clamp(last->to.size.height / (8 * et_context_threads(context)), CELL, CELL + 8 * chain->halo);
    const double nanoseconds = 0.7 * chain->count * last->map->live_share + (last->is_last ? 0.3 : 0);
    et_for_each_tile(context, (et_tiling){last->to.size, {ET_MAX_SIDE, rows}, nanoseconds}, draw_band, chain);
}

/* Chains write two whole grids by turns. False if memory ran out. */
static bool draw_stages(jump_job job, const et_flood_stages *stages)
{
    const et_pass_call *call = job.flood->call;
    seed_grid grids[2] = {{0}, {0}};
    stage_chain chain = {0};
    assert(stages->count > 0); /* seeds are always placed */
    for (int i = 0, turn = 0; i < stages->count; i++) {
        job = next_stage(job, stages->of[i], i == stages->count - 1);
        if (i > 0 && !chain_takes(&chain, &job)) {
            jump_job *last = &chain.stages[chain.count - 1];
            seed_grid *grid = &grids[turn++ % 2];
            last->is_rested = grid->scale == last->to.scale;
            grid->scale = last->to.scale;
            if (!grid->rows)
                grid->rows = et_scratch(call->context,
                                        (size_t)job.to.stride * (size_t)call->size.height * sizeof(float));
            if (!grid->rows)
                return false;
            last->to.rows = job.from.rows = grid->rows;
            chain_draw(&chain);
            chain.count = chain.halo = 0;
        }
        chain.halo += chain.count ? job.reach_y : 0;
        chain.stages[chain.count++] = job;
    }
    chain_draw(&chain);
    return true;
}

ET_SHORTCUT(et_flood_fast, const et_pass_call *call, const et_seed_storage *storage)
{
    if (call->settings->flood.method == ET_FLOOD_EXACT)
        return ET_SHORTCUT_DECLINED;
    flood_job flood;
    if (!flood_job_start(&flood, call, storage))
        return ET_SHORTCUT_OUT_OF_MEMORY;
    /* Other storage may move a pixel's own seed off its centre. */
    const bool keeps_centres = storage_is_lossless(storage) || storage->encoding == ET_SEEDS_OFFSET;
    cell_map map = {.flood = &flood,
                    .columns = flood.words * (WORD_BITS / CELL),
                    .rows = et_divide_up(call->size.height, CELL),
                    .can_settle = keeps_centres && !is_half_size(&flood)};
    const int pitch = plane_pitch(call->size.width), stride = 2 * pitch + plane_pitch(2 * flood.words);
    const size_t rows = 1 + (size_t)RING_ROWS * (size_t)et_context_threads(call->context);
    float *no_row = et_scratch(call->context, rows * (size_t)stride * sizeof *no_row);
    map.cells = et_scratch(call->context, (size_t)map.columns * (size_t)map.rows);
    if (!no_row || !map.cells)
        return ET_SHORTCUT_OUT_OF_MEMORY;
    for (int x = 0; x < pitch; x += ET_LANES)
        row_store(no_row, pitch, x, vseed_none());
    memset(row_bits(no_row, pitch), 0, (size_t)flood.words * sizeof(uint64_t));

    et_flood_stages stages;
    et_flood_stages_fill(&call->settings->flood, &stages);
    find_live_cells(&map, &stages);
    const jump_job first = {
        .flood = &flood, .map = &map, .no_row = no_row, .to = {.pitch = pitch, .stride = stride}};
    return draw_stages(first, &stages) ? ET_SHORTCUT_TAKEN : ET_SHORTCUT_OUT_OF_MEMORY;
}
