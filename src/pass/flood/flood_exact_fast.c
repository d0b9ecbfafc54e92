/* A shortcut for the exact transform, by branch and bound.
 *
 * It equals a search of every seed for every pixel. Seeds that cannot be the nearest to any pixel of a group
 * are dropped, then those that cannot for a cell, and the cell's pixels try the few that are left. Of equally
 * near seeds the one with the least y wins, then the one with the least x, so their order does not matter. */
#include "pass/flood/flood_inl.h"

enum {
    GROUP = WORD_BITS, /* the side of a square of cells */
    GROUP_SIDE_CELLS = GROUP / CELL,
    GROUP_CELLS = GROUP_SIDE_CELLS * GROUP_SIDE_CELLS
};

/* A whole vector may be read from any of them. */
typedef struct seed_list {
    float *x, *y;
    int count;
} seed_list;

/* A full pixel among four full neighbours is left out: one of those is nearer to any other pixel. */
typedef struct seed_index {
    const flood_job *flood;
    int columns, rows; /* of groups */
    seed_list all;     /* by group, and within a group by cell */
    int *starts;       /* of each cell's seeds, and the end of the last */
    seed_list samples; /* one seed of each group that has any */
    int *sampled;      /* those groups */
} seed_index;

/* Groups are numbered row by row, and so are the cells within each. */
ET_INLINE int cell_number(const seed_index *index, int column, int row)
{
    const int group = row / GROUP_SIDE_CELLS * index->columns + column / GROUP_SIDE_CELLS;
    return group * GROUP_CELLS + row % GROUP_SIDE_CELLS * GROUP_SIDE_CELLS + column % GROUP_SIDE_CELLS;
}

ET_INLINE seed_list seeds_of_cells(const seed_index *index, int first, int count)
{
    const int start = index->starts[first];
    return (seed_list){index->all.x + start, index->all.y + start, index->starts[first + count] - start};
}

/* All that lies outside the frame counts as full. */
ET_INLINE uint64_t full_bits(const flood_job *flood, int word, int y)
{
    const bool is_inside = word >= 0 && word < flood->words && y >= 0 && y < flood->call->size.height;
    return is_inside ? flood->full[y * flood->words + word] : UINT64_MAX;
}

ET_INLINE uint64_t listed_bits(const flood_job *flood, int word, int y)
{
    const uint64_t seeded = flood->seeded[y * flood->words + word];
    if (!seeded)
        return 0;
    const uint64_t full = full_bits(flood, word, y);
    const uint64_t west = full << 1 | full_bits(flood, word - 1, y) >> (WORD_BITS - 1);
    const uint64_t east = full >> 1 | full_bits(flood, word + 1, y) << (WORD_BITS - 1);
    return seeded & ~(full & west & east & full_bits(flood, word, y - 1) & full_bits(flood, word, y + 1));
}

/* Leaves each cell's count where the next cell's start belongs. */
static void count_group(const void *shared, et_rect group, __attribute__((unused)) int worker)
{
    const seed_index *index = shared;
    int counts[GROUP_SIDE_CELLS][GROUP_SIDE_CELLS] = {{0}};
    for (int y = group.y0; y < group.y1; y++) {
        uint64_t bits = listed_bits(index->flood, group.x0 / GROUP, y);
        for (int column = 0; bits; column++, bits >>= CELL)
            counts[y % GROUP / CELL][column] += __builtin_popcount((uint16_t)bits);
    }
    memcpy(index->starts + cell_number(index, group.x0 / CELL, group.y0 / CELL) + 1, counts, sizeof counts);
}

/* Appends the seeds of those of a cell's pixels in row `y` whose bits are set. */
ET_INLINE void list_row(const flood_job *flood, int x0, int y, unsigned bits, seed_list *list)
{
    const et_pass_call *call = flood->call;
    for (int x = x0; bits; x += ET_LANES, bits >>= ET_LANES) {
        if (!(bits & ET_ALL_LANES))
            continue;
        const lane_seed seed =
            seed_from_silhouette(call, (lane_place){x, y, et_min(ET_LANES, call->size.width - x)});
        float xs[ET_LANES], ys[ET_LANES];
        vec_store(xs, lane_lower(seed.place.x));
        vec_store(ys, lane_lower(seed.place.y));
        for (unsigned rest = bits & ET_ALL_LANES; rest; rest &= rest - 1, list->count++) {
            list->x[list->count] = xs[__builtin_ctz(rest)];
            list->y[list->count] = ys[__builtin_ctz(rest)];
        }
    }
}

static void list_group(const void *shared, et_rect group, __attribute__((unused)) int worker)
{
    const seed_index *index = shared;
    const int first = cell_number(index, group.x0 / CELL, group.y0 / CELL);
    if (seeds_of_cells(index, first, GROUP_CELLS).count == 0)
        return;
    seed_list lists[GROUP_CELLS];
    for (int cell = 0; cell < GROUP_CELLS; cell++)
        lists[cell] = seeds_of_cells(index, first + cell, 0);
    for (int y = group.y0; y < group.y1; y++) {
        uint64_t bits = listed_bits(index->flood, group.x0 / GROUP, y);
        for (int column = 0; bits; column++, bits >>= CELL)
            list_row(index->flood, group.x0 + column * CELL, y, (uint16_t)bits,
                     &lists[y % GROUP / CELL * GROUP_SIDE_CELLS + column]);
    }
}

static bool list_allocate(et_context *context, int count, seed_list *list)
{
    const size_t capacity = (size_t)count + ET_MAX_LANES;
    float *floats = et_scratch(context, 2 * capacity * sizeof *floats);
    if (!floats)
        return false;
    *list = (seed_list){floats, floats + capacity, 0};
    return true;
}

/* Sorts the silhouette's seeds into cells. False if memory ran out. */
static bool index_seeds(const flood_job *flood, seed_index *index)
{
    et_context *context = flood->call->context;
    const et_size size = flood->call->size;
    *index = (seed_index){.flood = flood, .columns = flood->words, .rows = et_divide_up(size.height, GROUP)};
    const int groups = index->columns * index->rows, cells = groups * GROUP_CELLS;
    index->starts = et_scratch(context, ((size_t)cells + 1 + (size_t)groups) * sizeof(int));
    if (!index->starts)
        return false;
    index->sampled = index->starts + cells + 1;
    et_for_each_tile(context, (et_tiling){size, {GROUP, GROUP}, 0.03}, count_group, index);
    index->starts[0] = 0;
    for (int cell = 0; cell < cells; cell++)
        index->starts[cell + 1] += index->starts[cell];

    if (!list_allocate(context, index->starts[cells], &index->all) ||
        !list_allocate(context, groups, &index->samples))
        return false;
    index->all.count = index->starts[cells];
    const double density = index->all.count / ((double)size.width * size.height);
    et_for_each_tile(context, (et_tiling){size, {GROUP, GROUP}, 20 * density}, list_group, index);
    for (int group = 0; group < groups; group++) {
        const seed_list seeds = seeds_of_cells(index, group * GROUP_CELLS, GROUP_CELLS);
        if (seeds.count == 0)
            continue;
        index->samples.x[index->samples.count] = seeds.x[0];
        index->samples.y[index->samples.count] = seeds.y[0];
        index->sampled[index->samples.count++] = group;
    }
    return true;
}

/* Infinite coverage moves a seed beside it to NaN, which no bound holds. */
static bool are_numbers(seed_list list)
{
    vmask all = mask_first(ET_LANES);
    for (int first = 0; first < list.count; first += ET_LANES)
        all = mask_and(all, mask_or(vec_is_number(vec_load(list.x + first) + vec_load(list.y + first)),
                                    mask_not(mask_first(list.count - first))));
    return mask_all(all);
}

enum {
    LIST_CAPACITY = 2 * GROUP * GROUP,
    BATCH = 32,       /* seeds whose vertical distances are computed ahead */
    STRIP_ROWS = 8,   /* that stay in registers */
    GROUP_SPREAD = 93 /* pixels: the diagonal of a group and of the one pixel that seeds move beyond it */
};

typedef struct cell_result {
    float squared[CELL][CELL], x[CELL][CELL], y[CELL][CELL];
} cell_result;

typedef struct worker_memory {
    cell_result cells[GROUP_CELLS];
    float lists[4][LIST_CAPACITY + ET_MAX_LANES];
} worker_memory;

typedef struct exact_job {
    seed_index index;
    bool finds_seeds; /* and not only distances */
    worker_memory *workers;
} exact_job;

/* The pixel centres of a square. */
typedef struct square {
    vseed middle;
    float half_side;
} square;

ET_INLINE square square_at(int x, int y, int side)
{
    const float half = (float)side / 2;
    return (square){{vec_splat((float)x + half), vec_splat((float)y + half)}, half - 0.5f};
}

/* Lanes past the end hold no seed. */
ET_INLINE vseed list_load(seed_list list, int first)
{
    return vseed_select(mask_first(list.count - first),
                        (vseed){vec_load(list.x + first), vec_load(list.y + first)}, vseed_none());
}

ET_INLINE void list_append(seed_list *list, seed_list from, int first, vmask chosen)
{
    for (unsigned bits = mask_bits(chosen); bits; bits &= bits - 1, list->count++) {
        list->x[list->count] = from.x[first + __builtin_ctz(bits)];
        list->y[list->count] = from.y[first + __builtin_ctz(bits)];
    }
}

/* Each lane keeps the nearest of its own seeds. */
ET_INLINE nearest_seed scan_nearest(nearest_seed best, seed_list list, vseed point)
{
    for (int first = 0; first < list.count; first += ET_LANES)
        best = keep_nearer(best, list_load(list, first), point);
    return best;
}

/* The nearest of all the lanes, in each of them. */
ET_INLINE nearest_seed nearest_lane(nearest_seed best)
{
    const vfloat least = vec_splat(vec_least(best.squared));
    const int index = __builtin_ctz(mask_bits(vec_equal(best.squared, least)));
    return (nearest_seed){{vec_splat(best.seed.x[index]), vec_splat(best.seed.y[index])}, least};
}

/* Appends the seeds that are as near as `nearest` to some pixel of the square. The difference of two squared
 * distances is linear, so it is least at a corner. The margin is many times what rounding can do. */
ET_INLINE void append_candidates(seed_list *list, seed_list from, square area, nearest_seed nearest)
{
    const vfloat limit = nearest.squared + (nearest.squared + 8 * area.half_side * area.half_side) * 0x1p-18f;
    for (int first = 0; first < from.count; first += ET_LANES) {
        const vseed seed = list_load(from, first);
        const vfloat apart = vec_abs(seed.x - nearest.seed.x) + vec_abs(seed.y - nearest.seed.y);
        const vfloat at_corner = vseed_squared_distance(seed, area.middle) - apart * (2 * area.half_side);
        list_append(list, from, first, vec_less_equal(at_corner, limit));
    }
}

/* Appends the seeds whose squared distance from some pixel of the square is at most `squared`. */
ET_INLINE void append_within(seed_list *list, seed_list from, square area, float squared)
{
    for (int first = 0; first < from.count; first += ET_LANES) {
        const vseed seed = list_load(from, first);
        const vfloat dx = vec_max(vec_abs(seed.x - area.middle.x) - area.half_side, vec_splat(0));
        const vfloat dy = vec_max(vec_abs(seed.y - area.middle.y) - area.half_side, vec_splat(0));
        list_append(list, from, first, vec_less_equal(dy * dy + dx * dx, vec_splat(squared + 0.01f)));
    }
}

static void try_for_seeds(cell_result *cell, int x0, int y0, seed_list list)
{
    ET_EACH_PLACE (at, ((et_rect){0, 0, CELL, CELL})) {
        const vseed centre = vseed_at_centre((lane_place){x0 + at.x, y0 + at.y, ET_LANES});
        float *squares = &cell->squared[at.y][at.x], *xs = &cell->x[at.y][at.x], *ys = &cell->y[at.y][at.x];
        nearest_seed best = {{vec_load(xs), vec_load(ys)}, vec_load(squares)};
        for (int i = 0; i < list.count; i++) {
            const vseed seed = {vec_splat(list.x[i]), vec_splat(list.y[i])};
            const vfloat squared = vseed_squared_distance(seed, centre);
            const vmask is_first =
                mask_or(vec_less(seed.y, best.seed.y),
                        mask_and(vec_equal(seed.y, best.seed.y), vec_less(seed.x, best.seed.x)));
            const vmask wins = mask_or(vec_less(squared, best.squared),
                                       mask_and(vec_equal(squared, best.squared), is_first));
            best = (nearest_seed){vseed_select(wins, seed, best.seed), vec_min(squared, best.squared)};
        }
        vec_store(squares, best.squared);
        vec_store(xs, best.seed.x);
        vec_store(ys, best.seed.y);
    }
}

/* squared_distance's two terms are each computed once for the cell, which leaves an addition a pixel. */
ET_INLINE void try_batch_for_distance(cell_result *cell, int x0, int y0, seed_list batch)
{
    _Alignas(vfloat) float vertical[BATCH][CELL];
    for (int i = 0; i < batch.count; i++)
        for (int row = 0; row < CELL; row += ET_LANES) {
            const vfloat dy = batch.y[i] - (vec_from_int(vint_ramp() + (y0 + row)) + 0.5f);
            vec_store(&vertical[i][row], dy * dy);
        }
    for (int y = 0; y < CELL; y += STRIP_ROWS)
        for (int x = 0; x < CELL; x += ET_LANES) {
            const vfloat centres = vec_from_int(vint_ramp() + (x0 + x)) + 0.5f;
            vfloat least[STRIP_ROWS];
            ET_UNROLL
            for (int row = 0; row < STRIP_ROWS; row++)
                least[row] = vec_load(&cell->squared[y + row][x]);
            for (int i = 0; i < batch.count; i++) {
                const vfloat dx = batch.x[i] - centres, horizontal = dx * dx;
                ET_UNROLL
                for (int row = 0; row < STRIP_ROWS; row++)
                    least[row] = vec_min(least[row], vertical[i][y + row] + horizontal);
            }
            ET_UNROLL
            for (int row = 0; row < STRIP_ROWS; row++)
                vec_store(&cell->squared[y + row][x], least[row]);
        }
}

static void try_seeds(const exact_job *job, cell_result *cell, int x0, int y0, seed_list list)
{
    if (job->finds_seeds)
        try_for_seeds(cell, x0, y0, list);
    for (int first = 0; !job->finds_seeds && first < list.count; first += BATCH)
        try_batch_for_distance(
            cell, x0, y0, (seed_list){list.x + first, list.y + first, et_min(BATCH, list.count - first)});
}

/* A full pixel starts with its own seed, and the others with none. Returns whether all are full. */
static bool start_cell(const exact_job *job, cell_result *cell, int x0, int y0)
{
    unsigned all_full = UINT16_MAX;
    for (int y = 0; y < CELL; y++) {
        const uint16_t full = (uint16_t)(full_bits(job->index.flood, x0 / GROUP, y0 + y) >> x0 % GROUP);
        all_full &= full;
        for (int x = 0; x < CELL; x += ET_LANES) {
            const vmask is_open = vint_equal(vint_splat(full >> x) & (1 << vint_ramp()), vint_splat(0));
            vec_store(&cell->squared[y][x], vec_select(is_open, vec_splat(INFINITY), vec_splat(0)));
            if (!job->finds_seeds)
                continue;
            const vseed seed =
                vseed_select(is_open, vseed_none(), vseed_at_centre((lane_place){x0 + x, y0 + y, ET_LANES}));
            vec_store(&cell->x[y][x], seed.x);
            vec_store(&cell->y[y][x], seed.y);
        }
    }
    return all_full == UINT16_MAX;
}

/* Finishes a cell if its own seeds leave no pixel so far away that any but its neighbours' could be nearer.
 * That keeps a silhouette of scattered pixels from making long lists. */
static bool finish_from_neighbours(const exact_job *job, cell_result *cell, int x0, int y0, seed_list spare)
{
    const seed_index *index = &job->index;
    const int column = x0 / CELL, row = y0 / CELL;
    const seed_list own = seeds_of_cells(index, cell_number(index, column, row), 1);
    if (own.count == 0)
        return false;
    try_seeds(job, cell, x0, y0, own);
    vfloat furthest = vec_splat(0);
    ET_EACH_PLACE (at, ((et_rect){0, 0, CELL, CELL}))
        furthest = vec_max(furthest, vec_load(&cell->squared[at.y][at.x]));
    const float squared = vec_greatest(furthest);
    if (squared > (CELL - 1) * (CELL - 1))
        return false;
    for (int y = et_max(row - 1, 0); y <= et_min(row + 1, index->rows * GROUP_SIDE_CELLS - 1); y++)
        for (int x = et_max(column - 1, 0); x <= et_min(column + 1, index->columns * GROUP_SIDE_CELLS - 1);
             x++)
            if (x != column || y != row)
                append_within(&spare, seeds_of_cells(index, cell_number(index, x, y), 1),
                              square_at(x0, y0, CELL), squared);
    try_seeds(job, cell, x0, y0, spare);
    return true;
}

/* The search of one group. */
typedef struct group_search {
    const exact_job *job;
    worker_memory *memory;
    int x0, y0;
    unsigned open_cells; /* a bit for each that is not finished */
    square area;
    nearest_seed nearest; /* to the middle of the group */
    seed_list candidates, spare;
} group_search;

static void try_candidates(group_search *search)
{
    for (unsigned open = search->open_cells; open && search->candidates.count; open &= open - 1) {
        const int cell = __builtin_ctz(open);
        const int x0 = search->x0 + cell % GROUP_SIDE_CELLS * CELL,
                  y0 = search->y0 + cell / GROUP_SIDE_CELLS * CELL;
        const square area = square_at(x0, y0, CELL);
        seed_list few = search->spare;
        append_candidates(&few, search->candidates, area,
                          nearest_lane(scan_nearest(nearest_none(), search->candidates, area.middle)));
        try_seeds(search->job, &search->memory->cells[cell], x0, y0, few);
    }
    search->candidates.count = 0;
}

static void find_nearest(group_search *search, seed_list seeds)
{
    search->nearest = scan_nearest(search->nearest, seeds, search->area.middle);
}

static void collect_candidates(group_search *search, seed_list seeds)
{
    if (search->candidates.count + seeds.count > LIST_CAPACITY)
        try_candidates(search);
    append_candidates(&search->candidates, seeds, search->area, search->nearest);
}

/* Visits every group that may hold a seed at most `beyond` further from the middle than the nearest so far.
 */
static void visit_groups(group_search *search, float beyond,
                         void (*visit)(group_search *search, seed_list seeds))
{
    const seed_index *index = &search->job->index;
    const vfloat reach = vec_sqrt(search->nearest.squared) + (beyond + GROUP_SPREAD + 1);
    for (int first = 0; first < index->samples.count; first += ET_LANES) {
        const vfloat squared = vseed_squared_distance(list_load(index->samples, first), search->area.middle);
        for (unsigned bits = mask_bits(vec_less(squared, reach * reach)); bits; bits &= bits - 1)
            visit(search, seeds_of_cells(index, index->sampled[first + __builtin_ctz(bits)] * GROUP_CELLS,
                                         GROUP_CELLS));
    }
}

static void finish_from_afar(group_search *search)
{
    search->nearest =
        nearest_lane(scan_nearest(nearest_none(), search->job->index.samples, search->area.middle));
    visit_groups(search, 0, find_nearest);
    search->nearest = nearest_lane(search->nearest);
    visit_groups(search, GROUP_SPREAD, collect_candidates);
    try_candidates(search);
}

static bool is_needed(const et_pass_call *call, et_rect group)
{
    for (int i = 0; i < call->region_count; i++)
        if (rects_overlap(call->regions[i], group))
            return true;
    return !call->regions;
}

static void transform_group(const void *shared, et_rect group, int worker)
{
    const exact_job *job = shared;
    if (!is_needed(job->index.flood->call, group))
        return;
    worker_memory *memory = &job->workers[worker];
    group_search search = {.job = job,
                           .memory = memory,
                           .x0 = group.x0,
                           .y0 = group.y0,
                           .area = square_at(group.x0, group.y0, GROUP),
                           .candidates = {memory->lists[0], memory->lists[1], 0},
                           .spare = {memory->lists[2], memory->lists[3], 0}};
    for (int i = 0; i < GROUP_CELLS; i++) {
        const int x0 = group.x0 + i % GROUP_SIDE_CELLS * CELL, y0 = group.y0 + i / GROUP_SIDE_CELLS * CELL;
        if (!start_cell(job, &memory->cells[i], x0, y0) &&
            !finish_from_neighbours(job, &memory->cells[i], x0, y0, search.spare))
            search.open_cells |= 1U << i;
    }
    if (search.open_cells && job->index.samples.count)
        finish_from_afar(&search);
    ET_EACH_PLACE (at, group) {
        const cell_result *cell =
            &memory->cells[at.y % GROUP / CELL * GROUP_SIDE_CELLS + at.x % GROUP / CELL];
        const int x = at.x % CELL, y = at.y % CELL;
        if (job->finds_seeds)
            store_result(job->index.flood, at, (vseed){vec_load(&cell->x[y][x]), vec_load(&cell->y[y][x])});
        else
            store_distance(job->index.flood, at, vec_load(&cell->squared[y][x]));
    }
}

ET_SHORTCUT(et_flood_exact_fast, const et_pass_call *call, const et_seed_storage *storage)
{
    if (call->settings->flood.method != ET_FLOOD_EXACT)
        return ET_SHORTCUT_DECLINED;
    flood_job flood;
    exact_job job = {.finds_seeds =
                         et_call_image(call, ET_BUFFER_SEEDS)->data || !storage_is_lossless(storage)};
    job.workers = et_scratch(call->context, (size_t)et_context_threads(call->context) * sizeof *job.workers);
    if (!job.workers || !flood_job_start(&flood, call, storage) || !index_seeds(&flood, &job.index))
        return ET_SHORTCUT_OUT_OF_MEMORY;
    if (!are_numbers(job.index.all))
        return ET_SHORTCUT_DECLINED;
    et_for_each_tile(call->context, (et_tiling){call->size, {GROUP, GROUP}, 1}, transform_group, &job);
    return ET_SHORTCUT_TAKEN;
}
