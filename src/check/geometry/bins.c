/* Finds the triangles that may touch a tile. Each is listed once, in the cell of a pyramid of grids that is
 * just large enough, so memory does not grow with the area that triangles cover. */
#include "check/geometry/bins_fast.h"

#include "base/fail.h"

enum {
    CHUNK_TRIANGLES = 2048,
    MOST_SHARES = 8,
    GROUP_TRIANGLES = 16 /* that are left out together, where they miss the regions */
};

/* Consecutive triangles of the scene, and where their entries went. */
typedef struct chunk {
    uint32_t draw, triangle; /* the first */
    int worker;
    size_t first_entry, entry_count;
} chunk;

typedef struct worker_entries {
    et_block *block;
    size_t count;
    bool out_of_memory;
} worker_entries;

typedef struct binning {
    const et_draw_list *list;
    const et_pass_call *call;
    chunk *chunks;
    worker_entries *workers;
} binning;

/* False if no GPU lets the triangle cover a sample. */
static bool entry_make(const et_draw_list *list, uint32_t draw, uint32_t index, et_vertex_cache *cache,
                       et_bin_entry *entry)
{
    et_triangle triangle;
    *entry = (et_bin_entry){.draw = draw, .triangle = index, .nearest = -INFINITY};
    if (!ET_VARIANT(et_draw_list_triangle)(list, draw, index, cache, &triangle) ||
        !ET_VARIANT(et_triangle_extent)(triangle.vertices, triangle.clipped, &list->viewport, &entry->extent))
        return false;
    if (!list->takes_shortcuts || triangle.clipped)
        return true;
    const flat_triangle flat = flat_triangle_of(&triangle);
    if (is_surely_culled(&flat, triangle.drawn, &entry->extent))
        return false;
    entry->nearest = nearest_depth(list, &triangle, &flat, &entry->extent);
    return true;
}

/* False if a group of triangles surely misses the regions. As a shortcut, one that follows a group with no
 * entries is tried against the frame, since much of a scene is often out of view. */
static bool group_is_wanted(const binning *job, uint32_t draw, uint32_t first, uint32_t count,
                            bool follows_empty)
{
    const et_pass_call *call = job->call;
    const et_rect frame = {0, 0, call->size.width, call->size.height};
    if (call->regions)
        return ET_VARIANT(et_draw_list_may_touch)(job->list, draw, first, count, call->regions,
                                                  call->region_count);
    return !follows_empty || !job->list->takes_shortcuts ||
           ET_VARIANT(et_draw_list_may_touch)(job->list, draw, first, count, &frame, 1);
}

static void bin_chunk(void *shared, int task, int worker)
{
    const binning *job = shared;
    const et_draw_list *list = job->list;
    worker_entries *own = &job->workers[worker];
    chunk *part = &job->chunks[task];
    if (!et_block_reserve(own->block, (own->count + CHUNK_TRIANGLES) * sizeof(et_bin_entry),
                          own->count * sizeof(et_bin_entry))) {
        own->out_of_memory = true;
        return;
    }
    et_bin_entry *entries = (et_bin_entry *)own->block->data + own->count;
    et_vertex_cache cache;
    et_vertex_cache_clear(&cache);
    size_t count = 0;
    bool was_empty = false;
    uint32_t left = CHUNK_TRIANGLES, index = part->triangle;
    for (uint32_t draw = part->draw; left > 0 && draw < list->draw_count; draw++, index = 0)
        while (left > 0 && index < list->draws[draw].triangle_count) {
            const uint32_t group = (uint32_t)et_min(et_min(GROUP_TRIANGLES, (int)left),
                                                    (int)(list->draws[draw].triangle_count - index));
            const bool is_wanted = group_is_wanted(job, draw, index, group, was_empty);
            const size_t before = count;
            for (uint32_t i = index; is_wanted && i < index + group; i++)
                count += entry_make(list, draw, i, &cache, &entries[count]);
            was_empty = count == before;
            index += group;
            left -= group;
        }
    *part = (chunk){.worker = worker, .first_entry = own->count, .entry_count = count};
    own->count += count;
}

static void split_into_chunks(const et_draw_list *list, chunk *chunks)
{
    uint32_t next = 0; /* the first triangle of the next chunk, within this draw */
    for (uint32_t draw = 0; draw < list->draw_count; draw++) {
        const uint32_t count = list->draws[draw].triangle_count;
        for (; next < count; next += CHUNK_TRIANGLES)
            *chunks++ = (chunk){.draw = draw, .triangle = next};
        next -= count;
    }
}

/* Returns the count of cells. */
static int lay_out_levels(et_size size, et_bins *bins)
{
    int cells = 0;
    for (int level = 0; level < ET_BIN_LEVELS; level++) {
        bins->levels[level].first_cell = cells;
        bins->levels[level].columns = et_divide_up(size.width, ET_CHECK_TILE_WIDTH << level);
        cells += bins->levels[level].columns * et_divide_up(size.height, ET_CHECK_TILE_HEIGHT << level);
    }
    return cells;
}

/* The cell of the extent's first pixel, at the first level where it spans no more than two each way. */
ET_INLINE int cell_of(const et_bins *bins, const et_extent *extent)
{
    const int x0 = extent->x0 / ET_CHECK_TILE_WIDTH, x1 = (extent->x1 - 1) / ET_CHECK_TILE_WIDTH;
    const int y0 = extent->y0 / ET_CHECK_TILE_HEIGHT, y1 = (extent->y1 - 1) / ET_CHECK_TILE_HEIGHT;
    /* Only the highest bit of a span can leave it across three cells. */
    int level = 31 - __builtin_clz((unsigned)(x1 - x0) | (unsigned)(y1 - y0) | 1);
    level += (((x1 >> level) - (x0 >> level)) | ((y1 >> level) - (y0 >> level))) > 1;
    return bins->levels[level].first_cell + (y0 >> level) * bins->levels[level].columns + (x0 >> level);
}

/* A counting sort, in shares of consecutive chunks. */
typedef struct sorting {
    const binning *job;
    const et_bins *bins;
    int chunk_count, shares;
    size_t cells;
    uint32_t *places;     /* for each share and cell: its count, and then where its next entry goes */
    et_bin_entry *sorted; /* NULL while they are counted */
} sorting;

static void sort_share(void *shared, int share, __attribute__((unused)) int worker)
{
    const sorting sort = *(const sorting *)shared;
    uint32_t *places = sort.places + (size_t)share * sort.cells;
    for (int i = sort.chunk_count * share / sort.shares; i < sort.chunk_count * (share + 1) / sort.shares;
         i++) {
        const chunk part = sort.job->chunks[i];
        const et_bin_entry *entries =
            (const et_bin_entry *)sort.job->workers[part.worker].block->data + part.first_entry;
        for (const et_bin_entry *entry = entries; entry < entries + part.entry_count; entry++) {
            const uint32_t place = places[cell_of(sort.bins, &entry->extent)]++;
            if (sort.sorted)
                sort.sorted[place] = *entry;
        }
    }
}

static et_status sort_by_cell(et_context *context, const binning *job, int chunk_count, et_bins *bins,
                              et_error *error)
{
    sorting sort = {job,
                    bins,
                    chunk_count,
                    et_min(et_context_threads(context), MOST_SHARES),
                    (size_t)lay_out_levels(job->list->viewport.size, bins),
                    NULL,
                    NULL};
    const size_t bytes = (size_t)sort.shares * sort.cells * sizeof *sort.places;
    uint32_t *starts = et_scratch(context, (sort.cells + 1) * sizeof *starts), total = 0;
    sort.places = et_scratch(context, bytes);
    if (!starts || !sort.places)
        return ET_OUT_OF_MEMORY(error);
    double nanoseconds = 0;
    for (int i = 0; i < chunk_count; i++)
        nanoseconds += 5.0 * (double)job->chunks[i].entry_count;
    memset(sort.places, 0, bytes);
    et_parallel(context, sort.shares, nanoseconds, sort_share, &sort);
    for (size_t cell = 0; cell < sort.cells; cell++) {
        starts[cell] = total;
        for (size_t i = cell; i < (size_t)sort.shares * sort.cells; i += sort.cells) {
            const uint32_t count = sort.places[i];
            sort.places[i] = total;
            total += count;
        }
    }
    starts[sort.cells] = total;
    sort.sorted = et_scratch(context, ((size_t)total + 1) * sizeof *sort.sorted);
    if (!sort.sorted)
        return ET_OUT_OF_MEMORY(error);
    et_parallel(context, sort.shares, nanoseconds, sort_share, &sort);
    bins->level_count = ET_BIN_LEVELS;
    while (bins->level_count > 0 && starts[bins->levels[bins->level_count - 1].first_cell] == total)
        bins->level_count--;
    bins->starts = starts;
    bins->entries = sort.sorted;
    return ET_OK;
}

et_status ET_VARIANT(et_bins_fill)(const et_pass_call *call, const et_draw_list *list, et_block *const *rooms,
                                   et_bins *bins, et_error *error)
{
    et_context *context = call->context;
    const int threads = et_context_threads(context);
    const int chunk_count = et_divide_up(list->triangle_count, CHUNK_TRIANGLES);
    binning job = {.list = list, .call = call};
    job.chunks = et_scratch(context, ((size_t)chunk_count + 1) * sizeof *job.chunks);
    job.workers = et_scratch(context, (size_t)threads * sizeof *job.workers);
    if (!job.chunks || !job.workers)
        return ET_OUT_OF_MEMORY(error);
    for (int worker = 0; worker < threads; worker++)
        job.workers[worker] = (worker_entries){.block = rooms[worker]};
    split_into_chunks(list, job.chunks);
    et_parallel(context, chunk_count, 50.0 * list->triangle_count, bin_chunk, &job);
    for (int worker = 0; worker < threads; worker++)
        if (job.workers[worker].out_of_memory)
            return ET_OUT_OF_MEMORY(error);
    return sort_by_cell(context, &job, chunk_count, bins, error);
}

/* Large triangles come first, since they hide the most. */
static void open_next_cell(const et_bins *bins, et_bin_cursor *cursor)
{
    const int level = bins->level_count - 1 - cursor->cell / 4;
    const int x = (cursor->tile.x0 / ET_CHECK_TILE_WIDTH >> level) - (cursor->cell & 1);
    const int y = (cursor->tile.y0 / ET_CHECK_TILE_HEIGHT >> level) - (cursor->cell >> 1 & 1);
    cursor->cell++;
    if (x < 0 || y < 0)
        return;
    const int cell = bins->levels[level].first_cell + y * bins->levels[level].columns + x;
    cursor->next = bins->entries + bins->starts[cell];
    cursor->end = bins->entries + bins->starts[cell + 1];
}

const et_bin_entry *ET_VARIANT(et_bins_next)(const et_bins *bins, et_bin_cursor *cursor)
{
    const et_rect tile = cursor->tile;
    for (;; open_next_cell(bins, cursor)) {
        for (const et_bin_entry *entry = cursor->next; entry != cursor->end; entry++) {
            const et_extent *e = &entry->extent;
            if ((e->x0 < tile.x1) & (e->x1 > tile.x0) & (e->y0 < tile.y1) & (e->y1 > tile.y0)) {
                cursor->next = entry + 1;
                return entry;
            }
        }
        cursor->next = cursor->end;
        if (cursor->cell == 4 * bins->level_count)
            return NULL;
    }
}
