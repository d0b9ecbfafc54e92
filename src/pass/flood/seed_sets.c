#include "pass/flood/seed_sets.h"

#include "lane/errors.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A stored set's reference has, from the top: a set bit, its chunk, its place there, its count, and whether
 * it may be empty. A count of 0 stands for one lasting seed. */
enum {
    COUNT_BITS = 4,
    PLACE_BITS = 13,
    CHUNK_BITS = 13,
    PLACE_SHIFT = 1 + COUNT_BITS,
    CHUNK_SHIFT = PLACE_SHIFT + PLACE_BITS,
    CHUNK_SEEDS = 1 << PLACE_BITS,
    MAX_CHUNKS = 1 << CHUNK_BITS,
    MAX_TAPS = 9
};

static const et_seed_ref STORED = UINT32_C(1) << 31;

typedef struct named_seed {
    et_seed_box box;
    et_seed_ref name; /* ET_NO_SEEDS for a box around several */
} named_seed;

typedef struct worker_chunk {
    _Alignas(64) int chunk;
    int used;
} worker_chunk;

struct et_seed_store {
    float slack;
    int generation, chunk_count, workers;
    bool failed;
    worker_chunk *filling;
    named_seed *chunks[MAX_CHUNKS];
    int chunk_generations[MAX_CHUNKS];
    int spare_count, spare[MAX_CHUNKS];
};

et_seed_store *et_seed_store_create(int workers, float slack)
{
    et_seed_store *store = calloc(1, sizeof *store);
    worker_chunk *filling = aligned_alloc(_Alignof(worker_chunk), (size_t)workers * sizeof *filling);
    if (!store || !filling) {
        free(store);
        free(filling);
        return NULL;
    }
    store->slack = slack;
    store->workers = workers;
    store->filling = filling;
    et_seed_store_restart(store);
    return store;
}

void et_seed_store_destroy(et_seed_store *store)
{
    if (!store)
        return;
    for (int chunk = 0; chunk < store->chunk_count && chunk < MAX_CHUNKS; chunk++)
        free(store->chunks[chunk]);
    free(store->filling);
    free(store);
}

void et_seed_store_next_generation(et_seed_store *store)
{
    store->generation++;
    store->spare_count = 0;
    for (int chunk = 0; chunk < store->chunk_count && chunk < MAX_CHUNKS; chunk++)
        if (store->chunk_generations[chunk] > 0 && store->chunk_generations[chunk] < store->generation - 1)
            store->spare[store->spare_count++] = chunk;
    for (int worker = 0; worker < store->workers; worker++)
        store->filling[worker].used = CHUNK_SEEDS;
}

void et_seed_store_restart(et_seed_store *store)
{
    store->generation = -1;
    et_seed_store_next_generation(store);
    for (int chunk = 0; chunk < store->chunk_count; chunk++) {
        store->chunk_generations[chunk] = 1;
        store->spare[store->spare_count++] = chunk;
    }
}

bool et_seed_store_failed(const et_seed_store *store)
{
    return __atomic_load_n(&store->failed, __ATOMIC_RELAXED);
}

static bool take_chunk(et_seed_store *store, worker_chunk *filling)
{
    const int spare = __atomic_sub_fetch(&store->spare_count, 1, __ATOMIC_RELAXED);
    const int chunk =
        spare >= 0 ? store->spare[spare] : __atomic_fetch_add(&store->chunk_count, 1, __ATOMIC_RELAXED);
    if (spare < 0 && chunk < MAX_CHUNKS)
        store->chunks[chunk] = malloc(CHUNK_SEEDS * sizeof(named_seed));
    if (chunk >= MAX_CHUNKS || !store->chunks[chunk]) {
        __atomic_store_n(&store->failed, true, __ATOMIC_RELAXED);
        return false;
    }
    store->chunk_generations[chunk] = store->generation;
    *filling = (worker_chunk){chunk, 0};
    return true;
}

static bool may_be_empty(et_seed_ref ref)
{
    return ref == ET_NO_SEEDS || (ref & (STORED | 1)) == (STORED | 1);
}

static int stored_count(et_seed_ref ref)
{
    const int count = (int)(ref >> 1) & ((1 << COUNT_BITS) - 1);
    return count + (count == 0);
}

static named_seed *stored_seeds(const et_seed_store *store, et_seed_ref ref)
{
    return store->chunks[ref >> CHUNK_SHIFT & (MAX_CHUNKS - 1)] + (ref >> PLACE_SHIFT & (CHUNK_SEEDS - 1));
}

/* Makes room for a set. ET_NO_SEEDS if memory ran out. */
static inline et_seed_ref set_allocate(et_seed_store *store, int worker, int count, bool may_be_none)
{
    worker_chunk *filling = &store->filling[worker];
    if (filling->used + count > CHUNK_SEEDS && (et_seed_store_failed(store) || !take_chunk(store, filling)))
        return ET_NO_SEEDS;
    const int place = filling->used;
    filling->used += count;
    return STORED |
           (et_seed_ref)(filling->chunk << CHUNK_SHIFT | place << PLACE_SHIFT | count << 1 | may_be_none);
}

et_seed_ref et_seed_keep(et_seed_store *store, int worker, et_seed_box seed, bool may_be_missing)
{
    _Static_assert(ET_UNLESS_LASTING == (1 << PLACE_SHIFT) - 1, "they are the count and the emptiness");
    const et_seed_ref set = set_allocate(store, worker, 1, may_be_missing),
                      name = set & ~(et_seed_ref)ET_UNLESS_LASTING;
    if (set != ET_NO_SEEDS)
        *stored_seeds(store, set) = (named_seed){seed, name};
    return may_be_missing ? set : name;
}

static inline named_seed first_seed(const et_seed_store *store, et_seed_ref ref)
{
    if (ref & STORED)
        return *stored_seeds(store, ref);
    const float x = (float)(int)((ref - 1) & ((1 << ET_CENTRE_ROW_SHIFT) - 1)) + 0.5f,
                y = (float)(int)((ref - 1) >> ET_CENTRE_ROW_SHIFT) + 0.5f;
    return (named_seed){{x - store->slack, x + store->slack, y - store->slack, y + store->slack}, ref};
}

et_seed_ref et_seed_pair_keep(et_seed_store *store, int worker, et_seed_ref first, et_seed_ref second)
{
    const et_seed_ref set = set_allocate(store, worker, 2, false);
    if (set == ET_NO_SEEDS)
        return set;
    named_seed *seeds = stored_seeds(store, set);
    seeds[0] = first_seed(store, first);
    seeds[1] = first_seed(store, second);
    return set;
}

/* Returns their count. */
static inline int read_seeds(const et_seed_store *store, et_seed_ref ref, named_seed *seeds)
{
    seeds[0] = first_seed(store, ref);
    const int count = ref & STORED ? stored_count(ref) : ref != ET_NO_SEEDS;
    for (int i = 1; i < count; i++)
        seeds[i] = stored_seeds(store, ref)[i];
    return count;
}

void et_seed_set_read(const et_seed_store *store, et_seed_ref ref, et_seed_set *set)
{
    named_seed seeds[ET_MAX_SET_SEEDS];
    set->count = read_seeds(store, ref, seeds);
    set->may_be_empty = may_be_empty(ref);
    set->seeds[0] = seeds[0].box;
    for (int i = 1; i < set->count; i++)
        set->seeds[i] = seeds[i].box;
}

/* Around the seeds of a stored set from `first` on, or its last if it has no more. */
static inline et_seed_box hull_from(const named_seed *seeds, et_seed_ref set, int first)
{
    if (may_be_empty(set))
        return (et_seed_box){-INFINITY, INFINITY, -INFINITY, INFINITY};
    et_seed_box hull = seeds[stored_count(set) - 1].box;
    for (int i = first; i < stored_count(set) - 1; i++)
        hull = et_seed_hull(hull, seeds[i].box);
    return hull;
}

static inline void sides_write(float *sides, size_t stride, et_seed_box box)
{
    sides[0] = box.x0;
    sides[stride] = box.x1;
    sides[2 * stride] = box.y0;
    sides[3 * stride] = box.y1;
}

void et_seed_set_hulls(const et_seed_store *store, const et_seed_ref *sets, unsigned which, float *sides,
                       size_t stride)
{
    for (; which; which &= which - 1) {
        const size_t i = (size_t)__builtin_ctz(which);
        sides_write(sides + i, stride, hull_from(stored_seeds(store, sets[i]), sets[i], 0));
    }
}

void et_seed_sets_split(const et_seed_store *store, const et_seed_ref *sets, unsigned which,
                        const et_seed_layer layers[2], size_t stride)
{
    const et_seed_layer first = layers[0], rest = layers[1];
    unsigned others = 0;
    for (; which; which &= which - 1) {
        const size_t i = (size_t)__builtin_ctz(which);
        sides_write(first.sides + i, stride, stored_seeds(store, sets[i])->box);
        others |= (unsigned)((sets[i] & ET_UNLESS_LASTING) != 0) << i;
    }
    for (; others; others &= others - 1) {
        const size_t i = (size_t)__builtin_ctz(others);
        const et_seed_ref set = sets[i];
        const named_seed *seeds = stored_seeds(store, set);
        /* Those bits hold a count of 2, and say that the set cannot be empty. */
        const bool is_pair = (set & ET_UNLESS_LASTING) == 2 << 1 && seeds[0].name && seeds[1].name;
        sides_write(rest.sides + i, stride, is_pair ? seeds[1].box : hull_from(seeds, set, 1));
        first.names[i] = is_pair ? seeds[0].name : set;
        rest.names[i] = is_pair ? seeds[1].name : set;
    }
}

/* Returns the new count. */
static int set_insert(named_seed set[ET_MAX_SET_SEEDS], int count, const named_seed *seed)
{
    const et_seed_box box = seed->box;
    bool is_held = false;
    for (const named_seed *held = set; held < set + count; held++)
        is_held |= (held->box.x0 <= box.x0) & (box.x1 <= held->box.x1) & (held->box.y0 <= box.y0) &
                   (box.y1 <= held->box.y1);
    if (count < ET_MAX_SET_SEEDS) {
        set[count] = *seed;
        return count + !is_held;
    }
    if (is_held)
        return count;
    int nearest = 0;
    float least = INFINITY;
    for (int i = 0; i < count; i++) {
        const et_seed_box hull = et_seed_hull(set[i].box, box);
        const float extent = (hull.x1 - hull.x0) + (hull.y1 - hull.y0);
        nearest = extent < least ? i : nearest;
        least = extent < least ? extent : least;
    }
    set[nearest] = (named_seed){et_seed_hull(set[nearest].box, box), ET_NO_SEEDS};
    return count;
}

et_seed_ref et_seed_sets_nearest(et_seed_store *store, int worker, const et_seed_ref *taps, int count,
                                 float x, float y)
{
    named_seed seeds[MAX_TAPS * ET_MAX_SET_SEEDS], winners[ET_MAX_SET_SEEDS];
    float least[MAX_TAPS * ET_MAX_SET_SEEDS];
    int total = 0, winner_count = 0;
    float limit = INFINITY; /* some tap is sure to give a seed this near */
    for (int tap = 0; tap < count; tap++) {
        float greatest = may_be_empty(taps[tap]) ? INFINITY : 0;
        for (const int end = total + read_seeds(store, taps[tap], seeds + total); total < end; total++) {
            const et_squared_distances distances = et_seed_distances(seeds[total].box, x, y);
            least[total] = distances.least;
            greatest = distances.greatest > greatest ? distances.greatest : greatest;
        }
        limit = greatest < limit ? greatest : limit;
    }
    for (int i = 0; i < total; i++)
        if (least[i] <= limit * (1 + ET_ALLOWED(FLOOD_TIE) * 0x1p-23f))
            winner_count = set_insert(winners, winner_count, &seeds[i]);
    if (winner_count == 0)
        return ET_NO_SEEDS;
    if (winner_count == 1 && limit < INFINITY && winners[0].name)
        return winners[0].name;
    const et_seed_ref set = set_allocate(store, worker, winner_count, limit == INFINITY);
    if (set != ET_NO_SEEDS)
        memcpy(stored_seeds(store, set), winners, (size_t)winner_count * sizeof *winners);
    return set;
}
