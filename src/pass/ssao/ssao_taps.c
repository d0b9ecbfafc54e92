/* The taps of ssao_formula.h, pipelined. A tap is one long chain of dependent steps, of which the CPU can
 * overlap too few. So each turn of a loop takes one step for each of several taps: it places the newest,
 * divides the one before, finds the texels of the one before that, and loads and adds those of older ones.
 * Each pixel adds its taps in the kernel's order. */
#include "pass/ssao/ssao_taps.h"

#include "pass/ssao/ssao_texels.h"

/* project_to_clip without the terms that are zero. 0 - z is never -0, and nor is their sum. */
ET_INLINE clip_point project_centred(const et_matrix *projection, lane3 point)
{
    return (clip_point){lane_scale(point.x, projection->column[0][0]),
                        lane_scale(point.y, projection->column[1][1]), lane_sub(lane_const(0), point.z)};
}

/* What a copy of the pipeline is compiled for. With constants it has no branch. */
typedef struct tap_form {
    tap_sampler sampler;
    bool is_centred, limits_radius;
    bool weighs_as_usual; /* by the default range check */
} tap_form;

/* A tap in normalised device coordinates, with its view z. */
typedef struct divided_tap {
    lane ndc_x, ndc_y, z;
} divided_tap;

ET_INLINE void divide_tap(const tap_job *job, tap_form form, lane3 tap, divided_tap *divided,
                          lane_mask *left_out)
{
    const clip_point clip =
        form.is_centred ? project_centred(&job->projection, tap) : project_to_clip(&job->projection, tap);
    divided->ndc_x = lane_div(clip.x, clip.w);
    divided->ndc_y = lane_div(clip.y, clip.w);
    divided->z = tap.z;
    if (form.sampler.rule >= ET_WRAP_SKIP)
        *left_out =
            is_left_out(job->uniforms.call, &job->projection, tap, clip.w,
                        lane_remap(divided->ndc_x, 0.5f, 0.5f), lane_remap(divided->ndc_y, 0.5f, 0.5f));
}

ET_INLINE void locate_tap(const tap_job *job, tap_sampler sampler, const divided_tap *divided,
                          pending_tap *tap, pending_blend *blend)
{
    locate_texels(&job->planes, tap, blend, lane_add(divided->ndc_x, lane_const(1)),
                  lane_add(divided->ndc_y, lane_const(1)), sampler);
    tap->z = divided->z;
    if (sampler.rule == ET_WRAP_BORDER) {
        blend->u = lane_remap(divided->ndc_x, 0.5f, 0.5f);
        blend->v = lane_remap(divided->ndc_y, 0.5f, 0.5f);
    }
}

/* What a tap has found. */
typedef struct loaded_tap {
    lane z, surface_z;
} loaded_tap;

ET_INLINE void add_tap(const tap_job *job, const et_ssao_settings *ssao, tap_sampler sampler,
                       const loaded_tap *tap, lane_mask left_out, block_vector *vector)
{
    tap_totals *totals = &vector->totals;
    lane_mask hidden = lane_less_equal(lane_add(tap->z, job->uniforms.bias), tap->surface_z);
    if (sampler.rule >= ET_WRAP_SKIP)
        hidden = lane_and(hidden, lane_not(left_out));
    if (sampler.rule == ET_WRAP_DROP)
        totals->dropped = count_if(totals->dropped, left_out);
    /* Only the weight of a range costs more than a wrong guess at this branch. */
    if (!ET_RANGE || lane_any(hidden))
        totals->occlusion = lane_sum_add(
            totals->occlusion,
            lane_select(hidden, tap_weight(ssao, &vector->origin, tap->z, tap->surface_z), lane_const(0)));
}

enum {
    RING = ET_RANGE ? 2 : 8, /* the turns from finding a tap's texels to loading them */
    LAG = RING + 3           /* from placing a tap to adding it */
};

typedef uint16_t vector_offset; /* in bytes, which spares each turn a product */

_Static_assert(sizeof(pixel_block) <= UINT16_MAX, "an offset must reach every vector");

/* The vector that each turn adds a tap to. The first few add to the spare. */
ET_INLINE void list_owners(const tap_batch *batch, vector_offset *owners)
{
    for (int i = 0; i < LAG; i++)
        *owners++ = BLOCK_VECTORS * sizeof(block_vector);
    for (size_t vector = 0; vector < BLOCK_VECTORS; vector++) {
        ET_UNROLL
        for (int i = 0; i < BATCH_TAPS; i += 2 * ET_LANES)
            vint_store(owners + i, vint_splat((int32_t)(vector * sizeof(block_vector) * 0x10001)));
        owners += __builtin_popcountll(batch->of_vector[vector]);
    }
}

ET_INLINE void sum_batch(const tap_job *shared, pixel_block *block, const tap_batch *batch, tap_form form)
{
    const tap_job copy = *shared, *job = &copy; /* which no store can alias */
    const et_ssao_settings *given = &job->uniforms.call->settings->ssao;
    const et_ssao_settings ssao = {
        .radius = given->radius,
        .radius_limit = form.limits_radius,
        .range_check = form.weighs_as_usual ? ET_RANGE_CHECK_SMOOTH : given->range_check,
        .range_from = form.weighs_as_usual ? ET_RANGE_FROM_PIXEL : given->range_from,
        .range_start = given->range_start};
    const tap_sampler sampler = form.sampler;
    pending_tap taps[RING] = {0};
    pending_blend blends[RING];
    if (!is_nearest_and_clamped(sampler) || tests_edge(sampler.rule))
        memset(blends, 0, sizeof blends);
    vector_offset owners[LAG + BLOCK_VECTORS * BATCH_TAPS], *owner = owners;
    list_owners(batch, owners);
    block->vectors[BLOCK_VECTORS] = (block_vector){0};

    lane3 position = {0};
    divided_tap divided = {0};
    loaded_tap loaded = {0};
    lane_mask divided_is_out = {0}, loaded_is_out = {0};
    size_t slot = 0;
    /* After the last vector come a few taps that only push the others through. */
    for (int vector = 0; vector <= BLOCK_VECTORS; vector++) {
        tap_set set = vector == BLOCK_VECTORS ? first_taps(LAG) : batch->of_vector[vector];
        if (!set)
            continue;
        /* A copy stays in registers, where there are enough of them. */
        const tap_origin *given_origin = &block->vectors[vector].origin, held = *given_origin,
                         *origin = ET_LANES == 16 && !ET_RANGE ? &held : given_origin;
        for (; set; set &= set - 1, owner++, slot = (slot + sizeof *taps) % sizeof taps) {
            pending_tap *tap = (void *)((char *)taps + slot);
            pending_blend *blend = &blends[slot / sizeof *taps];
            add_tap(job, &ssao, sampler, &loaded, loaded_is_out, (void *)((char *)block->vectors + *owner));
            loaded.surface_z = occluder_z(&job->planes, tap, blend, sampler);
            loaded.z = tap->z;
            if (sampler.rule >= ET_WRAP_SKIP) {
                loaded_is_out = blend->is_left_out;
                blend->is_left_out = divided_is_out;
            }
            locate_tap(job, sampler, &divided, tap, blend);
            divide_tap(job, form, position, &divided, &divided_is_out);
            const size_t i = (unsigned)__builtin_ctzll(set);
            position = tap_position(
                &ssao, origin,
                (const float[]){batch->offsets[0][i], batch->offsets[1][i], batch->offsets[2][i]});
        }
    }
}

void ET_VARIANT(et_sum_taps)(const tap_job *job, pixel_block *block, const tap_batch *batch,
                             bool stays_inside, bool is_centred)
{
    const tap_sampler nearest = {false, false, ET_WRAP_CLAMP, ET_WRAP_CLAMP};
    const et_ssao_settings *ssao = &job->uniforms.call->settings->ssao;
    tap_form any = {job->planes.sampler, is_centred, ssao->radius_limit > 0, false};
    if (stays_inside)
        any.sampler.wrap = any.sampler.rule = ET_WRAP_CLAMP;
    const bool is_usual = is_centred && any.sampler.rule == ET_WRAP_CLAMP && !any.limits_radius;
    const bool weighs_as_usual =
        ssao->range_check == ET_RANGE_CHECK_SMOOTH && ssao->range_from == ET_RANGE_FROM_PIXEL;
    if (is_usual && !any.sampler.filters && (weighs_as_usual || ET_RANGE))
        sum_batch(job, block, batch, (tap_form){nearest, true, false, !ET_RANGE});
    else if (is_usual && any.sampler.filters && !ET_RANGE)
        sum_batch(
            job, block, batch,
            (tap_form){{true, any.sampler.blends_world, ET_WRAP_CLAMP, ET_WRAP_CLAMP}, true, false, false});
    else if (!ET_RANGE && !any.sampler.filters && any.sampler.rule == ET_WRAP_CLAMP)
        sum_batch(job, block, batch, (tap_form){nearest, is_centred, any.limits_radius, false});
    else
        sum_batch(job, block, batch, any);
}
