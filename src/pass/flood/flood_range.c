/* The flood's range kernel. A tie between seeds is a choice and not an interval, so the schedule runs on the
 * sets of seeds that a pixel may hold, and the last sets become bounds. The exact transform has no steps to
 * pass a choice on, so it is bounded by running it on the least and on the greatest coverage. */
#include "pass/flood/flood_range.h"
#include "pass/outline_fast.h"

/* A caller's image comes from memory, and the processor does not read ahead across pages. */
ET_INLINE void prefetch_next_row(const et_image *image, lane_place at)
{
    const int y = et_min(at.y + 1, image->height - 1);
    __builtin_prefetch(pixel_address(image, at.x, y, et_formats[image->format].bytes), 0, 2);
}

/* A shortcut: bytes that show no coverage, or full coverage, at a whole vector. Else WRITTEN. */
ET_INLINE int kind_of_coverage(const et_slot *silhouette, lane_place at)
{
    if (!holds_words(silhouette) || at.count < ET_LANES)
        return WRITTEN;
    const vint alpha = vint_load(pixel_address(&silhouette->image, at.x, at.y, 4)) >> 24;
    return mask_all(vint_equal(alpha, vint_splat(0)))    ? ALL_EMPTY
           : mask_all(vint_equal(alpha, vint_splat(-1))) ? ALL_OWN
                                                         : WRITTEN;
}

ET_INLINE vint seed_sets(const flood_job *job, lane_place at, int worker)
{
    const lane_seed seed = seed_from_silhouette(job->call, at);
    const lane2 place = seed.place, centre = pixel_centre(at);
    vint sets = vint_select(seed.exists.possibly, centres_at(at), vint_splat(ET_NO_SEEDS));
    /* A seed that surely stays has only gathered the error of adding zero. */
    const vfloat reach = centre.x.lower * (4 * RANGE_ULP) + centre.y.lower * (4 * RANGE_ULP);
    const vmask stays =
        vec_less_equal(vec_max(vec_max(place.x.upper - centre.x.lower, centre.x.lower - place.x.lower),
                               vec_max(place.y.upper - centre.y.lower, centre.y.lower - place.y.lower)),
                       reach);
    const vmask is_plain = mask_and(mask_and(stays, seed.exists.surely),
                                    mask_and(range_is_defined(place.x), range_is_defined(place.y)));
    unsigned others =
        mask_bits(mask_and(mask_and(seed.exists.possibly, mask_not(is_plain)), mask_first(at.count)));
    for (; others; others &= others - 1) {
        const int i = __builtin_ctz(others);
        const float x = centre.x.lower[i], y = centre.y.lower[i], slack = job->moved_slack;
        const et_seed_box box = {
            fmaxf(place.x.lower[i], x - 1) - slack, fminf(place.x.upper[i], x + 1) + slack,
            fmaxf(place.y.lower[i], y - 1) - slack, fminf(place.y.upper[i], y + 1) + slack};
        sets[i] = (int32_t)et_seed_keep(job->store, worker, box, !(mask_bits(seed.exists.surely) >> i & 1));
    }
    return sets;
}

static void seed_band(const void *shared, et_rect band, int worker)
{
    const flood_job *job = shared;
    const et_slot silhouette = job->call->buffers[ET_BUFFER_SILHOUETTE];
    for (int y = band.y0; y < band.y1; y++) {
        const set_row row = row_of(job, &job->grid, y);
        ET_EACH_PLACE (at, ((et_rect){band.x0, y, band.x1, y + 1})) {
            prefetch_next_row(&silhouette.image, at);
            const int kind = row.kinds ? kind_of_coverage(&silhouette, at) : WRITTEN;
            if (kind == WRITTEN)
                row_store(&row, at.x, at.count, seed_sets(job, at, worker));
            else
                row.kinds[at.x / ET_LANES] = (uint8_t)kind;
        }
    }
}

ET_NOINLINE vint gather_sets(const flood_draw *draw, const set_row *row, lane_place at, int dx)
{
    et_seed_ref sets[ET_LANES] = {ET_NO_SEEDS};
    for (int i = 0; i < at.count; i++)
        sets[i] = source_set(draw, row, (at.x + i) * 2 / draw->per_two + dx);
    return vint_load(sets);
}

ET_INLINE vint tap_sets(const flood_draw *draw, lane_place at, int tap)
{
    const set_row row = source_row(draw, at.y * 2 / draw->per_two + draw->taps.y[tap] * draw->step);
    const int dx = draw->taps.x[tap] * draw->step;
    const bool is_inside = at.x + dx >= 0 && at.x + dx + at.count <= draw->source.width;
    return row.sets && is_inside && draw->per_two == 2 ? row_load(&row, at.x + dx, at.count)
                                                       : gather_sets(draw, &row, at, dx);
}

/* Empties each tap whose seeds are all further from (x, y) than all those of another. They cannot win. */
ET_INLINE void keep_contenders(const flood_job *job, vint taps[9], int count, vfloat x, vfloat y)
{
    seed_boxes boxes[9];
    for (int tap = 0; tap < count; tap++)
        hulls_find(job, &taps[tap], &boxes[tap]);
    vfloat least[9], limit = vec_splat(INFINITY);
    for (int tap = 0; tap < count; tap++) {
        const lane squared = squared_distances(boxes[tap], x, y);
        least[tap] = squared.lower;
        limit = vec_min(squared.upper, limit);
    }
    for (int tap = 0; tap < count; tap++)
        taps[tap] = vint_select(vec_less(with_ties(limit), least[tap]), vint_splat(ET_NO_SEEDS), taps[tap]);
}

ET_INLINE vint drawn_sets(const flood_draw *draw, lane_place at, int worker)
{
    const flood_job *job = draw->job;
    vint taps[9], any = vint_splat(ET_NO_SEEDS);
    for (int tap = 0; tap < draw->taps.count; tap++)
        any |= taps[tap] = tap_sets(draw, at, tap);
    const vmask keeps_own = keeps_own_seed(draw, at);
    const vmask settled = mask_or(keeps_own, vint_equal(any, vint_splat(ET_NO_SEEDS)));
    unsigned left = mask_bits(mask_and(mask_not(settled), mask_first(at.count)));
    if (!left)
        return vint_select(keeps_own, centres_at(at), vint_splat(ET_NO_SEEDS));
    const lane2 centre = pixel_centre(at);
    const vfloat x = centre.x.lower * draw->cell, y = centre.y.lower * draw->cell;
    keep_contenders(job, taps, draw->taps.count, x, y);
    vint sole = vint_splat(ET_NO_SEEDS);
    vmask has_rival = mask_first(0);
    for (int tap = 0; tap < draw->taps.count; tap++) {
        sole = vint_select(vint_equal(sole, vint_splat(ET_NO_SEEDS)), taps[tap], sole);
        has_rival = mask_or(has_rival, mask_not(mask_or(vint_equal(taps[tap], sole),
                                                        vint_equal(taps[tap], vint_splat(ET_NO_SEEDS)))));
    }
    /* A lasting seed that has no rival is its own result. */
    vint results = vint_select(keeps_own, centres_at(at), sole);
    const unsigned rivalled = mask_bits(has_rival);
    for (left &= rivalled | mask_bits(is_complex(sole)); left; left &= left - 1) {
        const int i = __builtin_ctz(left);
        et_seed_ref tapped[10];
        int count = 1;
        tapped[0] = (et_seed_ref)sole[i];
        for (int tap = 0; (rivalled >> i & 1) && tap < draw->taps.count; tap++) {
            tapped[count] = (et_seed_ref)taps[tap][i];
            count += tapped[count] != ET_NO_SEEDS && tapped[count] != tapped[0] &&
                     tapped[count] != tapped[count - 1];
        }
        results[i] = (int32_t)et_seed_sets_nearest(job->store, worker, tapped, count, x[i], y[i]);
    }
    return results;
}

static void draw_band(const void *shared, et_rect band, int worker)
{
    const flood_draw draw = *(const flood_draw *)shared;
    ET_EACH_PLACE (at, band) {
        const set_row row = row_of(draw.job, &draw.job->next, at.y);
        row_store(&row, at.x, at.count, drawn_sets(&draw, at, worker));
    }
}

static flood_draw draw_of_stage(const flood_job *job, const et_flood_stage *stage)
{
    const et_size frame = job->call->size;
    if (stage->kind == ET_STAGE_REDUCE)
        return (flood_draw){job, frame, 1, 1, 2, {4, {0, 1, 0, 1}, {0, 0, 1, 1}}};
    if (stage->kind == ET_STAGE_ENLARGE)
        return (flood_draw){job, et_flood_grid_size(frame, 2), 4, 0, 1, {.count = 1}};
    return (flood_draw){job,
                        et_flood_grid_size(frame, stage->scale),
                        2,
                        stage->jump,
                        (float)stage->scale,
                        et_flood_taps_of(&job->call->settings->flood, stage->along_y)};
}

/* The part of each stage's grid that a part of the output depends on, in whole vectors. Returns their texels
 * together. */
static double trace_back(const flood_job *job, et_rect part, et_rect parts[ET_COUNT_OF(job->stages.of)])
{
    double texels = 0;
    for (int i = job->stages.count - 1; i >= 0; i--) {
        const et_size grid = et_flood_grid_size(job->call->size, job->stages.of[i].scale);
        part.x0 &= -ET_LANES;
        part.x1 = et_min(et_divide_up(part.x1, ET_LANES) * ET_LANES, grid.width);
        parts[i] = part;
        texels += (double)(part.x1 - part.x0) * (part.y1 - part.y0);
        const flood_draw draw = draw_of_stage(job, &job->stages.of[i]);
        const et_rect under = {part.x0 * 2 / draw.per_two, part.y0 * 2 / draw.per_two,
                               (part.x1 - 1) * 2 / draw.per_two + 1, (part.y1 - 1) * 2 / draw.per_two + 1};
        part = rect_clipped(rect_expanded(under, draw.step),
                            (et_rect){0, 0, draw.source.width, draw.source.height});
    }
    return texels;
}

/* `parts` may be NULL, for the whole of each grid. */
static void run_schedule(flood_job *job, const et_rect *parts)
{
    et_pass_call call = *job->call;
    for (int i = 0; i < job->stages.count; i++) {
        const et_flood_stage *stage = &job->stages.of[i];
        const et_size grid = et_flood_grid_size(call.size, stage->scale);
        const et_rect part = parts ? parts[i] : (et_rect){0, 0, grid.width, grid.height};
        call.regions = parts ? &part : NULL;
        call.region_count = 1;
        if (stage->kind == ET_STAGE_SEED) {
            et_for_each_output_tile(&call, (et_tiling){grid, {ET_MAX_SIDE, 8}, 0.5}, seed_band, job);
            continue;
        }
        const flood_draw draw = draw_of_stage(job, stage);
        et_seed_store_next_generation(job->store);
        if (job->kept_rows && stage->kind == ET_STAGE_STEP)
            ET_VARIANT(et_flood_range_step)(&draw, part);
        else
            et_for_each_output_tile(&call, (et_tiling){grid, {ET_MAX_SIDE, 8}, 5}, draw_band, &draw);
        const set_grid drawn = job->next;
        job->next = job->grid;
        job->grid = drawn;
    }
}

/* What one pixel may end with. */
typedef struct flood_outcome {
    et_seed_box box;
    float least, greatest; /* distances */
    bool may_exist, must_exist;
} flood_outcome;

static bool boxes_meet(et_seed_box a, et_seed_box b)
{
    return a.x0 <= b.x1 && b.x0 <= a.x1 && a.y0 <= b.y1 && b.y0 <= a.y1;
}

/* A box around tied seeds also holds points that are no seed, so if the claim is one of those, the bounds are
 * those of one seed alone. */
static flood_outcome outcome_of_set(const flood_job *job, int x, int y, const et_seed_box *claim)
{
    et_seed_set set;
    const set_row row = row_of(job, &job->grid, y);
    et_seed_set_read(job->store, row_set(&row, x), &set);
    flood_outcome outcome = {set.seeds[0], INFINITY, 0, set.count > 0, !set.may_be_empty};
    bool is_claim_a_seed = !claim;
    for (const et_seed_box *seed = set.seeds; seed < set.seeds + set.count; seed++) {
        const et_squared_distances squared = et_seed_distances(*seed, (float)x + 0.5f, (float)y + 0.5f);
        outcome.box = et_seed_hull(outcome.box, *seed);
        outcome.least = squared.least < outcome.least ? squared.least : outcome.least;
        outcome.greatest = squared.greatest > outcome.greatest ? squared.greatest : outcome.greatest;
        is_claim_a_seed = is_claim_a_seed || boxes_meet(*claim, *seed);
    }
    outcome.least = sqrtf(outcome.least);
    outcome.greatest = sqrtf(outcome.greatest);
    if (!is_claim_a_seed && !set.may_be_empty)
        outcome.box = set.seeds[0];
    return outcome;
}

/* The distance to the seed that a run of the exact transform found; infinite for none. */
static float exact_distance(const et_image *seeds, int x, int y, float seed[2])
{
    memcpy(seed, pixel_address(seeds, x, y, 2 * sizeof(float)), 2 * sizeof(float));
    const float dx = seed[0] - ((float)x + 0.5f), dy = seed[1] - ((float)y + 0.5f);
    return seed[1] == NO_SEED ? INFINITY : sqrtf(dx * dx + dy * dy);
}

static flood_outcome outcome_of_transform(const flood_job *job, int x, int y, const et_seed_box *claim)
{
    const bool is_known = job->nearest_sure.data == job->nearest_possible.data;
    const float centre_x = (float)x + 0.5f, centre_y = (float)y + 0.5f;
    /* With uncertain coverage, a seed may lie anywhere within a pixel of its centre, in either run. */
    const float slack = 1.5f * job->moved_slack + (is_known ? (centre_x + centre_y + 64) * 0x1p-20f : 2);
    float seed[2];
    const float greatest = exact_distance(&job->nearest_sure, x, y, seed) + slack;
    const float least = exact_distance(&job->nearest_possible, x, y, seed) - slack;
    flood_outcome outcome = {{seed[0] - slack, seed[0] + slack, seed[1] - slack, seed[1] + slack},
                             least > 0 ? least : 0,
                             greatest,
                             least < INFINITY,
                             greatest < INFINITY};
    const et_squared_distances claimed =
        claim ? et_seed_distances(*claim, centre_x, centre_y) : (et_squared_distances){0};
    const bool may_tie = !claim || (sqrtf(claimed.least) <= greatest && sqrtf(claimed.greatest) >= least);
    const float reach = greatest < 2 * ET_MAX_SIDE ? greatest : 2 * ET_MAX_SIDE;
    if (may_tie)
        outcome.box =
            claim ? et_seed_hull(outcome.box, *claim)
                  : (et_seed_box){centre_x - reach, centre_x + reach, centre_y - reach, centre_y + reach};
    return outcome;
}

#define DISTANCE_ERROR ((RANGE_SQRT_ULPS + 4 * RANGE_ARITHMETIC_ULPS) * RANGE_ULP)

typedef struct flood_result {
    lane_seed seed;
    lane distance;
} flood_result;

ET_INLINE lane_seed claimed_seed(const flood_job *job, lane_place at)
{
    const et_slot claimed = {.image = job->claimed_seeds, .upper = job->claimed_seeds};
    return seed_decode(&job->storage, lane_load(&claimed, ET_FORMAT_RG32F, at), pixel_centre(at));
}

ET_NOINLINE void resolve_each(const flood_job *job, lane_place at, unsigned lanes, flood_result *result)
{
    const bool has_claim = job->claimed_seeds.data != NULL;
    const lane2 claimed = has_claim ? claimed_seed(job, at).place : result->seed.place;
    vint may = vint_select(result->seed.exists.possibly, vint_splat(1), vint_splat(0)), must = may;
    for (; lanes; lanes &= lanes - 1) {
        const int i = __builtin_ctz(lanes);
        const et_seed_box claim = {claimed.x.lower[i], claimed.x.upper[i], claimed.y.lower[i],
                                   claimed.y.upper[i]};
        const flood_outcome outcome = (job->store ? outcome_of_set : outcome_of_transform)(
            job, at.x + i, at.y, has_claim ? &claim : NULL);
        result->seed.place.x.lower[i] = outcome.box.x0;
        result->seed.place.x.upper[i] = outcome.box.x1;
        result->seed.place.y.lower[i] = outcome.box.y0;
        result->seed.place.y.upper[i] = outcome.box.y1;
        result->distance.lower[i] = outcome.least * (1 - DISTANCE_ERROR);
        result->distance.upper[i] = outcome.must_exist ? outcome.greatest * (1 + DISTANCE_ERROR) : INFINITY;
        may[i] = outcome.may_exist;
        must[i] = outcome.must_exist;
    }
    result->seed.exists = (lane_mask){vint_less(vint_splat(0), must), vint_less(vint_splat(0), may)};
}

/* Programs mark "no seed" in many ways, and WGSL cannot write infinity. Any point that lies clear of the
 * frame will do. Where the GPU wrote such a mark and there may be no seed, that mark is the legal value. */
ET_NOINLINE lane4 admit_seed_marks(const flood_job *job, lane_place at, vmask may_be_empty, lane4 texel)
{
    const vpixel held =
        pixels_load(&job->claimed_seeds, ET_FORMAT_RG32F, at.x, at.y, at.count, ET_UNORM_D3D11);
    const lane x = lane_exact(held.channel[0]), y = lane_exact(held.channel[1]);
    if (!mask_any(mask_and(may_be_empty, mask_not(lane_surely(lane_and(lane_equal(x, texel.xyz.x),
                                                                       lane_equal(y, texel.xyz.y)))))))
        return texel;
    const lane_seed seed = claimed_seed(job, at);
    const float margin = 1 + job->moved_slack;
    const vfloat beyond_x =
        vec_abs(seed.place.x.lower - (float)job->call->size.width / 2) - (float)job->call->size.width / 2;
    const vfloat beyond_y =
        vec_abs(seed.place.y.lower - (float)job->call->size.height / 2) - (float)job->call->size.height / 2;
    /* A mark that overflows when it is decoded gives NaN here, and so is not near. */
    const vmask is_near =
        mask_and(vec_less_equal(beyond_x, vec_splat(margin)), vec_less_equal(beyond_y, vec_splat(margin)));
    const vmask is_mark = mask_and(mask_not(mask_and(is_near, seed.exists.possibly)),
                                   mask_and(vec_is_number(x.lower), vec_is_number(y.lower)));
    const lane_mask admits = lane_known(mask_and(may_be_empty, is_mark));
    texel.xyz.x = lane_select(admits, x, texel.xyz.x);
    texel.xyz.y = lane_select(admits, y, texel.xyz.y);
    return texel;
}

/* The same for a distance, which must be greater than that of any seed and than the line's width. */
ET_INLINE lane admit_distance_marks(const flood_job *job, lane_place at, vmask is_empty, lane distance)
{
    const vfloat held =
        pixels_load(&job->claimed_distance, ET_FORMAT_R32F, at.x, at.y, at.count, ET_UNORM_D3D11).channel[0];
    const vmask admits = mask_and(is_empty, vec_less_equal(vec_splat(job->least_mark), held));
    return (lane){vec_select(admits, held, distance.lower), vec_select(admits, held, distance.upper)};
}

ET_INLINE void store_result(const flood_job *job, lane_place at, flood_result result)
{
    const et_slot *seeds = &job->call->buffers[ET_BUFFER_SEEDS],
                  *distance = &job->call->buffers[ET_BUFFER_DISTANCE];
    const vmask may_be_empty = mask_not(result.seed.exists.surely),
                is_empty = mask_not(result.seed.exists.possibly);
    if (seeds->image.data) {
        lane4 texel = seed_encode(&job->storage, result.seed, pixel_centre(at));
        if (job->claimed_seeds.data && mask_any(may_be_empty))
            texel = admit_seed_marks(job, at, may_be_empty, texel);
        lane_store(seeds, ET_FORMAT_RG32F, at, texel);
    }
    if (job->claimed_distance.data && mask_any(is_empty))
        result.distance = admit_distance_marks(job, at, is_empty, result.distance);
    if (distance->image.data)
        lane_store_one(distance, ET_FORMAT_R32F, at, result.distance);
}

/* A shortcut: resolve_each at the lanes that hold one lasting seed. */
ET_INLINE void resolve_single(const flood_job *job, lane_place at, vint sets, vmask single,
                              flood_result *result)
{
    seed_boxes boxes;
    sets = vint_select(single, sets, vint_splat(ET_NO_SEEDS));
    hulls_find(job, &sets, &boxes);
    const lane2 centre = pixel_centre(at);
    const lane squared = squared_distances(boxes, centre.x.lower, centre.y.lower);
    const lane_mask is_single = lane_known(single);
    const lane distance = {vec_sqrt(squared.lower) * (1 - DISTANCE_ERROR),
                           vec_sqrt(squared.upper) * (1 + DISTANCE_ERROR)};
    result->distance = lane_select(is_single, distance, result->distance);
    result->seed.place = (lane2){lane_select(is_single, (lane){boxes.sides[0], boxes.sides[1]}, centre.x),
                                 lane_select(is_single, (lane){boxes.sides[2], boxes.sides[3]}, centre.y)};
    result->seed.exists = lane_or(result->seed.exists, is_single);
}

static void resolve_band(const void *shared, et_rect band, __attribute__((unused)) int worker)
{
    const flood_job *job = shared;
    ET_EACH_PLACE (at, band) {
        if (job->claimed_distance.data)
            prefetch_next_row(&job->claimed_distance, at);
        vint sets = {0};
        vmask is_own = mask_first(0), is_left = mask_first(at.count);
        if (job->store) {
            const set_row row = row_of(job, &job->grid, at.y);
            sets = row_load(&row, at.x, at.count);
            is_own = job->centre_slack == 0 ? vint_equal(sets, centres_at(at)) : is_own;
            is_left = mask_not(mask_or(is_own, vint_equal(sets, vint_splat(ET_NO_SEEDS))));
        }
        flood_result result = {{pixel_centre(at), lane_known(is_own)},
                               lane_exact(vec_select(is_own, vec_splat(0), vec_splat(INFINITY)))};
        if (job->kept_rows && mask_any(is_left)) {
            resolve_single(job, at, sets, mask_and(is_left, mask_not(is_complex(sets))), &result);
            is_left = is_complex(sets);
        }
        if (mask_any(is_left))
            resolve_each(job, at, mask_bits(is_left), &result);
        store_result(job, at, result);
    }
}

/* How far storage may move a seed in all, in pixels. Coordinates in pixels and snorm codes survive being
 * stored again; other encodings are recomputed, and may drift at each draw. */
static void bound_storage(flood_job *job)
{
    const et_settings *settings = job->call->settings;
    const et_format_info *format = et_format_describe(job->storage.format);
    const et_seed_encoding encoding = job->storage.encoding;
    const double side = et_max(job->storage.size.width, job->storage.size.height);
    const int stores = job->stages.count + 2; /* with the output, and its reading back */

    const double scale = encoding == ET_SEEDS_SIGNED ? side / 2 : encoding == ET_SEEDS_UV ? side : 1;
    const double largest = encoding == ET_SEEDS_PIXELS   ? side - 0.5
                           : encoding != ET_SEEDS_OFFSET ? 1 - 0x1p-24
                           : job->stages.reach           ? fmin(job->stages.reach + 1, side)
                                                         : side;
    const double step = et_texel_step(format, 0, largest) * scale, arithmetic = 16 * side * 0x1p-24;
    if (encoding == ET_SEEDS_PIXELS) {
        job->centre_slack = step <= 0.5 ? 0 : (float)(step - 0.5);
        job->moved_slack = format->bits[0] == 32 ? 0 : (float)step;
    } else if (format->kind == ET_KIND_SNORM && settings->verify.allow == ET_ALLOW_TYPICAL) {
        job->centre_slack = job->moved_slack =
            (float)((double)et_allowed_errors[ET_ALLOWED_STORE].typical * step + arithmetic);
    } else {
        job->centre_slack = job->moved_slack = (float)(stores * (step + arithmetic));
    }
}

static float least_mark(const flood_job *job)
{
    const et_size size = job->call->size;
    const bool is_exact = job->call->settings->flood.method == ET_FLOOD_EXACT;
    const float across = (float)(is_exact ? size.width : et_min(job->stages.reach, size.width)) + 2,
                up = (float)(is_exact ? size.height : et_min(job->stages.reach, size.height)) + 2;
    return fmaxf(sqrtf(across * across + up * up), fmaxf(job->call->settings->flood.width, 1) + 1);
}

ET_DECLARE_VARIANTS(et_kernel, et_flood);

/* The nearest seeds of one coverage, in pixels. */
static et_status run_exact_transform(const et_pass_call *call, et_image coverage, et_image *seeds,
                                     et_error *error)
{
    static et_kernel *const kernels[ET_ISA_COUNT] = ET_EXACT_VARIANTS(et_flood);
    const ptrdiff_t stride = call->size.width * (ptrdiff_t)sizeof(float[2]);
    *seeds = (et_image){et_scratch(call->context, (size_t)stride * (size_t)call->size.height),
                        call->size.width, call->size.height, stride, ET_FORMAT_RG32F};
    if (!seeds->data)
        return ET_OUT_OF_MEMORY(error);
    et_settings settings = *call->settings;
    settings.flood.encoding = ET_SEEDS_PIXELS;
    const et_conversion conversion = call->buffers[ET_BUFFER_SILHOUETTE].conversion;
    const et_pass_call exact = {
        .context = call->context,
        .settings = &settings,
        .size = call->size,
        .regions = call->regions,
        .region_count = call->region_count,
        .buffers = {[ET_BUFFER_SILHOUETTE] = {.image = coverage, .upper = coverage, .conversion = conversion},
                    [ET_BUFFER_SEEDS] = {.image = *seeds, .upper = *seeds, .conversion = conversion}}};
    return kernels[et_context_isa(call->context)](&exact, error);
}

static et_status run_exact_transforms(flood_job *job, et_error *error)
{
    const et_slot *silhouette = &job->call->buffers[ET_BUFFER_SILHOUETTE];
    ET_TRY(run_exact_transform(job->call, silhouette->upper, &job->nearest_possible, error));
    job->nearest_sure = job->nearest_possible;
    return slot_has_bounds(silhouette)
               ? run_exact_transform(job->call, silhouette->image, &job->nearest_sure, error)
               : ET_OK;
}

static void resolve(const flood_job *job)
{
    et_for_each_output_tile(job->call, (et_tiling){job->call->size, {ET_MAX_SIDE, 8}, 2}, resolve_band, job);
}

/* Floods each region by itself, unless their surroundings together are more than the frame. */
static bool floods_regions_apart(const flood_job *job)
{
    const et_pass_call *call = job->call;
    et_rect parts[ET_COUNT_OF(job->stages.of)];
    double texels = 0;
    for (int i = 0; call->regions && i < call->region_count; i++)
        texels += trace_back(job, call->regions[i], parts);
    return call->regions && texels < (double)call->size.width * call->size.height * job->stages.count;
}

static et_status run_on_sets(flood_job *job, et_error *error)
{
    const et_pass_call *call = job->call;
    const size_t bytes = (size_t)call->size.width * (size_t)call->size.height * sizeof(et_seed_ref);
    /* Fresh memory costs more than the steps do, so they borrow that of the bounds where it fits. */
    const et_slot *distance = &call->buffers[ET_BUFFER_DISTANCE];
    const bool is_apart = floods_regions_apart(job);
    const bool borrows = !is_apart && distance->image.data && distance->image.format == ET_FORMAT_R32F &&
                         distance->image.stride == call->size.width * (ptrdiff_t)sizeof(et_seed_ref);
    job->grid.sets = borrows ? distance->image.data : et_scratch(call->context, bytes);
    job->next.sets = borrows ? distance->upper.data : et_scratch(call->context, bytes);
    job->store = et_seed_store_create(et_context_threads(call->context), job->centre_slack);
    if (!job->grid.sets || !job->next.sets || !job->store ||
        (et_context_isa(call->context) != ET_ISA_SCALAR && !ET_VARIANT(et_flood_range_prepare)(job)))
        return ET_OUT_OF_MEMORY(error);
    for (int i = 0; i < (is_apart ? call->region_count : 1); i++) {
        et_rect parts[ET_COUNT_OF(job->stages.of)];
        if (is_apart)
            trace_back(job, call->regions[i], parts);
        et_seed_store_restart(job->store);
        run_schedule(job, is_apart ? parts : NULL);
        if (et_seed_store_failed(job->store))
            break;
        if (is_apart)
            resolve_band(job, call->regions[i], 0);
        else
            resolve(job);
    }
    return et_seed_store_failed(job->store)
               ? ET_FAIL(error, ET_ERROR_MEMORY, "out of memory for the flood's tied seeds")
               : ET_OK;
}

static et_image claim_of(const et_pass_call *call, et_buffer buffer)
{
    return call->supplied && et_call_image(call, buffer)->data ? call->supplied->of[buffer] : (et_image){0};
}

et_status ET_VARIANT(et_flood)(const et_pass_call *call, et_error *error)
{
    flood_job job = {.call = call,
                     .claimed_seeds = claim_of(call, ET_BUFFER_SEEDS),
                     .claimed_distance = claim_of(call, ET_BUFFER_DISTANCE)};
    ET_TRY(et_seed_storage_resolve(call, &job.storage, error));
    et_flood_stages_fill(&call->settings->flood, &job.stages);
    bound_storage(&job);
    job.least_mark = least_mark(&job);
    const et_status status = call->settings->flood.method == ET_FLOOD_EXACT
                                 ? run_exact_transforms(&job, error)
                                 : run_on_sets(&job, error);
    if (status == ET_OK && !job.store)
        resolve(&job);
    et_seed_store_destroy(job.store);
    return status;
}
