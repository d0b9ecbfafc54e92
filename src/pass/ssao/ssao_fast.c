/* The same bits as ssao_formula.h, sooner:
 *
 * - Every texel's view z is decoded once (ssao_planes.h).
 * - A tap that is not hidden adds nothing, so two proofs leave such taps out: one for a whole block of pixels
 *   (ssao_prune.h), and then one for each vector of them (ssao_sieve.h). Each is tried only while it pays.
 * - The others are pipelined (ssao_taps.h). */
#include "pass/ssao/ssao_prefetch.h"
#include "pass/ssao/ssao_prune.h"
#include "pass/ssao/ssao_sieve.h"
#include "pass/ssao/ssao_taps.h"

/* Below this no product or sum in a tap overflows, so a term with a zero factor is zero. */
static const float MODERATE = 0x1p20f;

enum {
    TILE_WIDTH = 60 * BLOCK_SIDE,
    FEWEST_PROVED = 16,  /* fewer taps cost less than the proofs' tables */
    TEXELS_PER_TAP = 100 /* that can be decoded in the time that the formula takes for a vector's tap */
};

typedef struct ssao_job {
    tap_job taps;     /* each row of its noise goes on for a vector's width */
    bool noise_tiles; /* pixel (x, y) reads texel (x, y), wrapped */
    bool is_moderate; /* the kernel is */
    bool is_centred;  /* the projection is */
    /* Each is NULL where its proof does not hold, or cannot pay. */
    const pruner *prune;
    const tap_sieve *sieve;
} ssao_job;

static void decode_band(const void *shared, et_rect band, __attribute__((unused)) int worker)
{
    const ssao_job *job = shared;
    const lane_plane *z = &job->taps.planes.z;
    ET_VARIANT(et_z_planes_decode)(&job->taps.planes, band);
    if (job->prune)
        ET_VARIANT(et_pruner_take_band)(job->prune, z, band.y0);
    if (job->sieve)
        ET_VARIANT(et_windows_take_band)(&job->sieve->windows, z, band.y0);
}

ET_INLINE int vector_at(et_rect area, lane_place at)
{
    return (int)((unsigned)((at.y - area.y0) * BLOCK_SIDE + at.x - area.x0) / ET_LANES);
}

/* Where the noise tiles, the formula's coordinate is the centre of texel (x, y), and no rounding moves it
 * half a texel. */
static void read_noise(const ssao_job *job, et_rect area, lane3 noise[BLOCK_VECTORS])
{
    const et_slot *texture = &job->taps.uniforms.noise_texture;
    ET_EACH_PLACE (at, area) {
        const lane_place wrapped = {at.x % texture->image.width, at.y % texture->image.height, ET_LANES};
        noise[vector_at(area, at)] = job->noise_tiles ? lane_load(texture, ET_FORMAT_RGBA32F, wrapped).xyz
                                                      : noise_at(&job->taps.uniforms, at);
    }
}

/* Reads positions and normals. False if the block shows no surface. */
ET_INLINE bool read_surfaces(const ssao_uniforms *uniforms, et_rect area, pixel_block *block,
                             lane_mask is_background[BLOCK_VECTORS])
{
    unsigned any = 0;
    memset(block->surface_lanes, 0, sizeof block->surface_lanes);
    ET_EACH_PLACE (at, area) {
        const int i = vector_at(area, at);
        const surface_point surface = surface_point_at(uniforms->call, at, &uniforms->sampler);
        const unsigned lanes = ~mask_bits(lane_surely(surface.is_background)) & ((1U << at.count) - 1);
        is_background[i] = surface.is_background;
        block->surface_lanes[i] = lanes;
        block->vectors[i].origin.position = surface.position;
        if (lanes)
            block->vectors[i].origin.tbn.normal = surface_normal_at(uniforms->call, at, &uniforms->sampler);
        any |= lanes;
    }
    return any;
}

ET_INLINE vfloat total_magnitude(lane3 v)
{
    const vfloat lower = vec_abs(lane_lower(v.x)) + vec_abs(lane_lower(v.y)) + vec_abs(lane_lower(v.z));
    return ET_RANGE ? lower + vec_abs(lane_upper(v.x)) + vec_abs(lane_upper(v.y)) + vec_abs(lane_upper(v.z))
                    : lower;
}

ET_INLINE vmask is_extreme(const tap_origin *origin)
{
    const vfloat total = total_magnitude(origin->position) + total_magnitude(origin->tbn.tangent) +
                         total_magnitude(origin->tbn.normal) + vec_abs(lane_lower(origin->radius));
    return mask_not(vec_less(total, vec_splat(MODERATE)));
}

/* Makes each tangent frame, and mirrors the origins. False if a value is not moderate. */
ET_INLINE bool finish_origins(const ssao_uniforms *uniforms, const lane3 noise[BLOCK_VECTORS],
                              pixel_block *block)
{
    const et_pass_call *call = uniforms->call;
    const lane_place untraced = {0};
    unsigned extreme = 0;
    for (int i = 0; i < BLOCK_VECTORS; i++) {
        tap_origin *read = &block->vectors[i].origin;
        if (!block->surface_lanes[i]) {
            *read = (tap_origin){0};
            continue;
        }
        const tap_origin origin =
            origin_at(uniforms, read->position, make_tbn(call, untraced, read->tbn.normal, noise[i]));
        extreme |= block->surface_lanes[i] & mask_bits(is_extreme(&origin));
        *read = (tap_origin){mirrored(call, origin.position),
                             {mirrored(call, origin.tbn.tangent), mirrored(call, origin.tbn.bitangent),
                              mirrored(call, origin.tbn.normal)},
                             origin.radius,
                             origin.range};
    }
    return !extreme;
}

/* What a proof has lately saved in a tile, less what it cost. The unit is the time of one tap for a block.
 * Whether a proof is tried changes no exact value. It may narrow a range, so the range lane, whose taps also
 * cost far more, always tries. */
typedef struct proof_account {
    float balance;
} proof_account;

ET_INLINE bool is_worth_trying(proof_account *account, float cost)
{
    if (ET_RANGE || account->balance >= 0)
        return true;
    account->balance += cost / 4; /* so that one block in five tries again */
    return false;
}

ET_INLINE void record_trial(proof_account *account, float cost, float saving)
{
    account->balance = fminf(account->balance + saving - cost, cost);
}

typedef struct tile_state {
    lane3 noise[BLOCK_VECTORS];
    proof_account pruning, sieving;
} tile_state;

static const float PRUNING_COST = 4, GROUPING_COST = 3, SIEVING_COST = 0.12f; /* the last is of each tap */

ET_INLINE void list_taps(const ssao_job *job, const pixel_block *block, bool is_moderate, tile_state *state,
                         tap_list *list)
{
    const int samples = job->taps.uniforms.tables->samples;
    if (!job->prune || !is_moderate || !is_worth_trying(&state->pruning, PRUNING_COST)) {
        list->stays_inside = false;
        for (list->count = 0; list->count < samples; list->count++)
            list->taps[list->count] = (uint16_t)list->count;
        return;
    }
    ET_VARIANT(et_pruner_list_taps)(job->prune, block, list);
    const float cleared = (float)(samples - list->count);
    /* While the sieve works, it would have cleared those taps too. */
    record_trial(&state->pruning, PRUNING_COST,
                 job->sieve && state->sieving.balance >= 0
                     ? cleared * SIEVING_COST + (list->count ? 0 : GROUPING_COST)
                     : cleared);
}

/* Takes the listed taps, through the sieve if `grouped` is given. Returns how many a vector took, on average.
 */
ET_INLINE float sum_listed(const ssao_job *job, pixel_block *block, const grouped_block *grouped,
                           const tap_list *list, bool is_moderate, lane occlusion[BLOCK_VECTORS],
                           lane dropped[BLOCK_VECTORS])
{
    const ssao_uniforms *uniforms = &job->taps.uniforms;
    for (int i = 0; i < BLOCK_VECTORS; i++)
        block->vectors[i].totals = no_taps();
    const bool is_centred = is_moderate && job->is_centred;
    int taken = 0;
    for (int first = 0; first < list->count; first += BATCH_TAPS) {
        tap_batch batch;
        batch.count = et_min(BATCH_TAPS, list->count - first);
        memset(batch.offsets, 0, sizeof batch.offsets);
        for (int i = 0; i < batch.count; i++)
            for (int c = 0; c < 3; c++)
                batch.offsets[c][i] = uniforms->tables->kernel[list->taps[first + i]][c];
        for (int i = 0; i < BLOCK_VECTORS; i++)
            batch.of_vector[i] = block->surface_lanes[i] ? first_taps(batch.count) : 0;
        if (grouped)
            ET_VARIANT(et_sieve_taps)(job->sieve, grouped, &batch);
        const int taken_before = taken;
        for (int i = 0; i < BLOCK_VECTORS; i++)
            taken += __builtin_popcountll(batch.of_vector[i]);
        if (taken > taken_before)
            ET_VARIANT(et_sum_taps)(&job->taps, block, &batch, list->stays_inside, is_centred);
    }
    for (int i = 0; i < BLOCK_VECTORS; i++) {
        occlusion[i] = total_occlusion(uniforms, block->vectors[i].totals);
        dropped[i] = block->vectors[i].totals.dropped;
    }
    return (float)taken / BLOCK_VECTORS;
}

static void occlude_block(const ssao_job *job, et_rect area, bool has_noise, tile_state *state)
{
    const ssao_uniforms *uniforms = &job->taps.uniforms;
    pixel_block block;
    lane_mask is_background[BLOCK_VECTORS];
    const bool shows_surface = read_surfaces(uniforms, area, &block, is_background);
    prefetch_surfaces(uniforms, area);
    if (!shows_surface) {
        ET_EACH_PLACE (at, area)
            store_ao(uniforms, at, lane_known(mask_first(ET_LANES)), lane_const(0), lane_const(0),
                     lane_const(0));
        return;
    }
    if (!has_noise)
        read_noise(job, area, state->noise);
    const bool is_moderate = finish_origins(uniforms, state->noise, &block) && job->is_moderate;
    tap_list list;
    list_taps(job, &block, is_moderate, state, &list);

    const float cost = GROUPING_COST + SIEVING_COST * (float)list.count;
    /* Groups would spread the few rows of a region over every vector. */
    const bool is_filled = 2 * (area.x1 - area.x0) * (area.y1 - area.y0) >= BLOCK_SIDE * BLOCK_SIDE;
    const bool sieves = job->sieve && is_filled && is_moderate && (float)list.count > (ET_RANGE ? 0 : cost) &&
                        is_worth_trying(&state->sieving, cost);
    grouped_block grouped;
    if (sieves)
        ET_VARIANT(et_group_block)(&job->sieve->space, &job->sieve->windows, &block, &grouped);
    if (list.count)
        prefetch_texels(&job->taps, job->sieve ? &job->sieve->windows : NULL, area, list.count);
    lane occlusion[BLOCK_VECTORS], dropped[BLOCK_VECTORS];
    const float left = sum_listed(job, sieves ? &grouped.pixels : &block, sieves ? &grouped : NULL, &list,
                                  is_moderate, occlusion, dropped);
    if (sieves) {
        record_trial(&state->sieving, cost, (float)list.count - left);
        ET_VARIANT(et_ungroup)(occlusion);
        if (job->taps.planes.sampler.rule == ET_WRAP_DROP)
            ET_VARIANT(et_ungroup)(dropped);
    }
    ET_EACH_PLACE (at, area) {
        const int i = vector_at(area, at);
        store_ao(uniforms, at, is_background[i], lane_neg(block.vectors[i].origin.position.z), occlusion[i],
                 dropped[i]);
    }
}

/* A tile is a row of blocks. */
static void occlude_tile(const void *shared, et_rect tile, __attribute__((unused)) int worker)
{
    const ssao_job *job = shared;
    const bool shares_noise =
        job->noise_tiles && BLOCK_SIDE % job->taps.uniforms.tables->noise_size.width == 0;
    tile_state state;
    state.pruning = state.sieving = (proof_account){0};
    if (shares_noise)
        read_noise(job, (et_rect){tile.x0, tile.y0, tile.x0 + BLOCK_SIDE, tile.y1}, state.noise);
    for (int x = tile.x0; x < tile.x1; x += BLOCK_SIDE)
        occlude_block(job, (et_rect){x, tile.y0, et_min(x + BLOCK_SIDE, tile.x1), tile.y1}, shares_noise,
                      &state);
}

/* Copies the noise as RGBA, each row going on for a vector's width, so that a load needs no wrap. */
static bool prepare_noise(ssao_job *job)
{
    const et_pass_call *call = job->taps.uniforms.call;
    const et_ssao_tables *tables = job->taps.uniforms.tables;
    const et_size tile = tables->noise_size, screen = call->settings->ssao.noise_screen;
    const int pitch = tile.width + ET_MAX_LANES;
    float(*texels)[4] = et_scratch(call->context, (size_t)pitch * (size_t)tile.height * sizeof *texels);
    if (!texels)
        return false;
    for (int i = 0; i < pitch * tile.height; i++) {
        memcpy(texels[i], tables->noise[i / pitch * tile.width + i % pitch % tile.width],
               sizeof tables->noise[0]);
        texels[i][3] = 0;
    }
    job->taps.uniforms.noise_texture.image = job->taps.uniforms.noise_texture.upper =
        (et_image){texels, tile.width, tile.height, pitch * (ptrdiff_t)sizeof *texels, ET_FORMAT_RGBA32F};
    job->noise_tiles = call->settings->ssao.noise_wrap == ET_WRAP_REPEAT &&
                       (!screen.width || et_same_size(screen, job->taps.uniforms.sampler.target));
    return true;
}

static bool has_moderate_kernel(const ssao_uniforms *uniforms)
{
    bool is_moderate = uniforms->call->settings->ssao.radius < MODERATE;
    for (int i = 0; i < 3 * uniforms->tables->samples; i++)
        is_moderate = is_moderate && fabsf(uniforms->tables->kernel[i / 3][i % 3]) < MODERATE;
    return is_moderate;
}

/* Whether a group's pixels lie close together, and turn the kernel alike. Otherwise the sieve clears too few
 * taps to pay on exact values. */
ET_INLINE bool groups_move_alike(const ssao_job *job)
{
    const ssao_uniforms *uniforms = &job->taps.uniforms;
    const et_size noise = uniforms->tables->noise_size;
    const bool share_noise =
        job->noise_tiles && GROUP_SIDE % noise.width == 0 && GROUP_SIDE % noise.height == 0;
    return et_same_size(uniforms->sampler.target, uniforms->call->size) &&
           (share_noise || !uniforms->call->settings->ssao.rotate);
}

/* Makes the tables of the proofs that hold, and can pay. False if memory ran out. */
static bool prepare_proofs(ssao_job *job, tap_sieve *sieve)
{
    const ssao_uniforms *uniforms = &job->taps.uniforms;
    if (!job->is_moderate || (!ET_RANGE && uniforms->tables->samples < FEWEST_PROVED) ||
        !ET_VARIANT(et_tap_space_find)(uniforms, &sieve->space))
        return true;
    if (sieve->space.has_perspective) {
        job->prune = ET_VARIANT(et_pruner_make)(uniforms, &sieve->space);
        if (!job->prune)
            return false;
    }
    if (!ET_RANGE && !groups_move_alike(job))
        return true;
    job->sieve = sieve;
    return ET_VARIANT(et_windows_make)(uniforms, &sieve->windows);
}

/* Whether the regions hold too few taps to pay for decoding the whole frame. */
static bool has_few_taps(const et_pass_call *call, int samples)
{
    double vectors = 0;
    for (int i = 0; i < call->region_count; i++) {
        const et_rect region = call->regions[i];
        vectors += (double)et_divide_up(region.x1 - region.x0, ET_MAX_LANES) * (region.y1 - region.y0);
    }
    return call->regions && vectors * samples * TEXELS_PER_TAP < (double)call->size.width * call->size.height;
}

ET_SHORTCUT(et_ssao_fast, const ssao_uniforms *uniforms)
{
    const et_pass_call *call = uniforms->call;
    const int samples = uniforms->tables->samples;
    if (has_few_taps(call, samples) || (ET_RANGE && blends_world_positions(call)))
        return ET_SHORTCUT_DECLINED;

    ssao_job job = {.taps = {.uniforms = *uniforms, .projection = mirrored_projection(&call->camera)},
                    .is_moderate = has_moderate_kernel(uniforms),
                    .is_centred = et_camera_is_centred(&call->camera)};
    tap_sieve sieve;
    if (!ET_VARIANT(et_z_planes_make)(uniforms, &job.taps.planes) || !prepare_noise(&job) ||
        !prepare_proofs(&job, &sieve))
        return ET_SHORTCUT_OUT_OF_MEMORY;
    et_for_each_tile(call->context, (et_tiling){call->size, {ET_MAX_SIDE, BAND_ROWS}, 0.5}, decode_band,
                     &job);
    if (job.sieve)
        ET_VARIANT(et_windows_finish)(&sieve.windows, call->context);
    et_for_each_output_tile(
        call,
        (et_tiling){uniforms->sampler.target, {TILE_WIDTH, BLOCK_SIDE}, (ET_RANGE ? 2 : 0.25) * samples},
        occlude_tile, &job);
    return ET_SHORTCUT_TAKEN;
}
