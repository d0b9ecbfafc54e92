/* Proves, pixel by pixel, that a tap is not hidden, without finding the texel that it reads.
 *
 * The bounds on how the tap moves a group (ssao_groups.h) give a window of cells in which the first pixel's
 * tap lands. Each other pixel's window lies as many cells further on as the pixel itself does, so one load
 * from the table of windows (ssao_windows.h) bounds what all 16 taps read. A tap is in the clear where its
 * window's nearest surface lies beyond its pixel's distance, less its own move toward the eye and the bias.
 * NaN clears nothing. */
#include "pass/ssao/ssao_sieve.h"

/* a * b + c. Bounds must be the same at every width, so the range lane never fuses. */
ET_INLINE vfloat product_sum(vfloat a, vfloat b, vfloat c)
{
    return !ET_RANGE && ET_LANES >= 8 ? vec_fma(a, b, c) : a * b + c;
}

/* A batch's offsets, and their magnitudes. */
typedef struct offset_table {
    const tap_batch *batch;
    float magnitudes[3][BATCH_TAPS];
} offset_table;

typedef struct vrange3 {
    vrange of[3];
} vrange3;

ET_INLINE vrange3 basis_at(const group_range basis[3], int group)
{
    return (vrange3){{range_at(&basis[0], group), range_at(&basis[1], group), range_at(&basis[2], group)}};
}

/* basis . offset */
ET_INLINE vrange along(const vrange3 *basis, const offset_table *table, int tap)
{
    vrange sum = {basis->of[0].middle * table->batch->offsets[0][tap],
                  basis->of[0].spread * table->magnitudes[0][tap]};
    ET_UNROLL
    for (int c = 1; c < 3; c++) {
        sum.middle = product_sum(basis->of[c].middle, vec_splat(table->batch->offsets[c][tap]), sum.middle);
        sum.spread = product_sum(basis->of[c].spread, vec_splat(table->magnitudes[c][tap]), sum.spread);
    }
    return sum;
}

enum {
    WORD_TAPS = 16 /* that are tested together: a bit each in a 16-bit lane */
};

/* How a tap moves a vector of groups. Each of the three functions that find it is a short loop over the taps,
 * and those overlap better than one long one. */
typedef struct tap_move {
    vrange stretch;   /* the pixel's distance over the tap's */
    vfloat clearance; /* the least move toward the eye, with the bias; NaN where nothing can be proved */
    vint first[2], span[2]; /* the first cell that it may land in, and how many more */
} tap_move;

ET_INLINE void move_along_z(const tap_space *space, const grouped_block *grouped, int group,
                            const offset_table *offsets, tap_move *moves)
{
    const vrange3 basis = basis_at(grouped->along_z, group);
    const vrange nearness = range_at(&grouped->nearness, group);
    const vfloat least_bias = vec_load(grouped->least_bias + group),
                 nearest = vec_load(grouped->nearest + group), furthest = vec_load(grouped->furthest + group);
    for (int i = 0, count = offsets->batch->count; i < count; i++) {
        const vrange rise = along(&basis, offsets, i);
        /* The tap's distance over the pixel's. */
        const vfloat middle = product_sum(rise.middle, -nearness.middle, vec_splat(1)),
                     doubt = product_sum(vec_abs(rise.middle), nearness.spread, vec_splat(ROUNDING_MARGIN)),
                     spread = product_sum(rise.spread, nearness.middle + nearness.spread, doubt);
        const vfloat least = middle - spread, greatest = middle + spread;
        const vfloat half_greatest = 0.5f / least, half_least = 0.5f / greatest;
        moves[i].stretch = space->has_perspective
                               ? (vrange){half_greatest + half_least, half_greatest - half_least}
                               : (vrange){vec_splat(1), vec_splat(0)};
        vmask is_bounded = vec_less(vec_splat(0.125f), least);
        if (space->minds_edge)
            is_bounded = mask_and(
                is_bounded, mask_and(vec_less(vec_splat(space->least_distance), nearest * least),
                                     vec_less(furthest * greatest, vec_splat(space->greatest_distance))));
        /* An entry of 0 may stand for a surface behind the eye, so the clearance stops short of that. */
        moves[i].clearance = vec_select(
            is_bounded, vec_min(nearest, least_bias + (rise.middle - rise.spread)), vec_splat(NAN));
    }
}

ET_INLINE void move_along_screen(const tap_sieve *self, const grouped_block *grouped, int group, int axis,
                                 const offset_table *offsets, tap_move *moves)
{
    const tap_space *space = &self->space;
    const window_table *table = &self->windows;
    const vrange3 basis = basis_at(grouped->along_screen[axis], group);
    const vrange place = range_at(&grouped->place[axis], group);
    const float last_cell = (float)((axis ? table->cells.height : table->cells.width) - 1);
    const float edge = space->edge[axis], side = (float)(axis ? space->texels.height : space->texels.width);
    /* The group's last pixel lies as far from its first as the padding is wide. */
    const vfloat first_inside = vec_splat((float)table->padding + edge / CELL_SIDE),
                 last_inside = vec_splat((side - edge) / CELL_SIDE);
    for (int i = 0, count = offsets->batch->count; i < count; i++) {
        const vrange move = along(&basis, offsets, i), by = moves[i].stretch;
        const vfloat middle = product_sum(move.middle, by.middle, place.middle),
                     spread = product_sum(vec_abs(move.middle), by.spread,
                                          product_sum(move.spread, by.middle + by.spread, place.spread));
        const vfloat from = middle - spread, to = middle + spread;
        /* NaN reaches from the first cell to the last. */
        const vint first = vec_truncate(vec_clamp(from, 0, last_cell)),
                   last = vec_truncate(vec_max(vec_min(to, vec_splat(last_cell)), vec_splat(0)));
        const vmask is_inside = mask_and(vec_less(first_inside, from), vec_less(to, last_inside));
        moves[i].first[axis] = first;
        moves[i].span[axis] = space->minds_edge
                                  ? vint_select(is_inside, last - first, vint_splat(WIDEST_WINDOW))
                                  : last - first;
    }
}

/* For each group, where its entries of the table start, and by how many steps they must lie beyond its
 * pixels. The steps stand in both halves of a word. */
typedef struct tap_windows {
    _Alignas(vint) uint32_t index[GROUPS];
    uint32_t steps[GROUPS];
} tap_windows;

/* Rounding loses half a step at most, and the test is strict, which gains a whole one. */
ET_INLINE void choose_windows(const window_table *table, const tap_move *moves, int count, int group,
                              tap_windows *windows)
{
    const vint never = vint_splat(MAX_STEPS);
    for (int i = 0; i < count; i++) {
        const vint span = moves[i].span[0] | moves[i].span[1];
        const vint level =
            ((vint)vec_from_int(2 * (span & (WIDEST_WINDOW - 1)) + 1) >> 23) - 127; /* its count of bits */
        const vint beyond =
            vec_round(vec_min(moves[i].clearance * -table->steps_per_unit, vec_from_int(never)));
        const vuint steps = (vuint)vint_select(vint_less(span, vint_splat(WIDEST_WINDOW)), beyond, never);
        vint_store(windows[i].index + group, entry_index(table, level, moves[i].first[0], moves[i].first[1]));
        vint_store(windows[i].steps + group, (vint)(steps << 16 | (steps & 0xffff)));
    }
}

/* It goes on to the end of a word. */
ET_NOINLINE void find_windows(const tap_sieve *shared, const grouped_block *grouped, const tap_batch *batch,
                              tap_windows *restrict windows)
{
    const tap_sieve copy = *shared, *self = &copy; /* which no store can alias */
    offset_table offsets;
    offsets.batch = batch;
    for (int c = 0; c < 3; c++)
        for (int i = 0; i < batch->count; i += ET_LANES)
            vec_store(offsets.magnitudes[c] + i, vec_abs(vec_load(batch->offsets[c] + i)));
    for (int group = 0; group < GROUPS; group += ET_LANES) {
        tap_move moves[BATCH_TAPS];
        move_along_z(&self->space, grouped, group, &offsets, moves);
        for (int axis = 0; axis < 2; axis++)
            move_along_screen(self, grouped, group, axis, &offsets, moves);
        choose_windows(&self->windows, moves, batch->count, group, windows);
    }
    for (int i = batch->count; i % WORD_TAPS; i++)
        windows[i] = (tap_windows){0};
}

/* A group's 16 values, column after column. */
typedef int16_t vgroup __attribute__((vector_size(2 * GROUPS)));
typedef uint16_t vgroup_bits __attribute__((vector_size(2 * GROUPS)));
typedef uint32_t vgroup_pairs __attribute__((vector_size(2 * GROUPS)));
typedef uint64_t vgroup_columns __attribute__((vector_size(2 * GROUPS)));

/* The taps of a word that are in the clear along each row of a group, with row r in bits 16 r and on.
 * Inlined, it would run out of registers. */
ET_NOINLINE uint64_t clear_in_rows(const window_table *table, const grouped_block *grouped, size_t group,
                                   const tap_windows *windows)
{
    vgroup own;
    memcpy(&own, grouped->steps[group], sizeof own);
    vgroup_bits clear = {0};
    ET_UNROLL
    for (int i = WORD_TAPS - 1; i >= 0; i--) {
        vgroup nearest;
        memcpy(&nearest, table->entries + windows[i].index[group], sizeof nearest);
        clear = clear + clear -
                (vgroup_bits)(nearest - own > (vgroup)((vgroup_pairs){0} + windows[i].steps[group]));
    }
    const vgroup_columns columns = (vgroup_columns)clear;
    return columns[0] & columns[1] & columns[2] & columns[3];
}

void ET_VARIANT(et_sieve_taps)(const tap_sieve *self, const grouped_block *grouped, tap_batch *batch)
{
    tap_windows windows[BATCH_TAPS];
    find_windows(self, grouped, batch, windows);
    for (int first = 0; first < batch->count; first += WORD_TAPS)
        for (int group = 0; group < GROUPS; group++) {
            uint64_t clear = clear_in_rows(&self->windows, grouped, (size_t)group, windows + first);
            /* The range lane decides for whole groups, so that its bounds are the same at every width. */
            if (ET_RANGE || ET_LANES >= 8)
                clear &= clear >> 16;
            if (ET_RANGE || ET_LANES == 16)
                clear &= clear >> 32;
            ET_UNROLL
            for (int part = 0; part < GROUP_VECTORS; part++)
                batch->of_vector[group * GROUP_VECTORS + part] &=
                    ~((clear >> (ET_RANGE ? 0 : 4 * ET_LANES * part) & 0xffff) << first);
        }
}
