/* What the flood's two shortcuts share. They keep seeds decoded, and run only on exact values. */
#ifndef ET_PASS_FLOOD_FLOOD_INL_H
#define ET_PASS_FLOOD_FLOOD_INL_H

#include "pass/flood/flood_seeds.h"

enum {
    CELL = 16,     /* the side of the squares in which work is skipped */
    WORD_BITS = 64 /* pixels in a word of the masks */
};

typedef struct flood_job {
    const et_pass_call *call;
    et_seed_storage storage;
    /* A bit for each pixel: whether it has a seed, and whether it is fully covered, as is all that lies past
     * the end of a row. */
    uint64_t *seeded, *full;
    int words; /* in a row of those */
} flood_job;

/* The masks of `count` pixels from the start of a word. */
ET_INLINE void classify_word(const flood_job *job, const et_slot *silhouette, int word, int y, int count)
{
    const et_image *image = &silhouette->image;
    const int ahead = et_min(y + 1, image->height - 1);
    const uint64_t past_end = count < WORD_BITS ? UINT64_MAX << count : 0;
    uint64_t seeded = 0, full = 0;
    ET_UNROLL_4
    for (int bit = 0; bit < count; bit += ET_LANES) {
        const lane_place at = {word * WORD_BITS + bit, y,
                               count == WORD_BITS ? ET_LANES : et_min(ET_LANES, count - bit)};
        __builtin_prefetch(pixel_address(image, at.x, ahead, et_formats[image->format].bytes), 0, 2);
        const vfloat coverage = lane_lower(coverage_load(silhouette, at));
        seeded |= (uint64_t)mask_bits(vec_less_equal(vec_splat(SEED_MIN_COVERAGE), coverage)) << bit;
        full |= (uint64_t)mask_bits(vec_less(vec_splat(SEED_FULL_COVERAGE), coverage)) << bit;
    }
    job->seeded[y * job->words + word] = seeded & ~past_end;
    job->full[y * job->words + word] = full | past_end;
}

ET_NOINLINE void classify_rows(const void *shared, et_rect band, __attribute__((unused)) int worker)
{
    const flood_job *job = shared;
    const et_slot silhouette = job->call->buffers[ET_BUFFER_SILHOUETTE],
                  usual = slot_of_format(&silhouette, ET_FORMAT_RGBA8);
    const int usual_words = silhouette.image.format == ET_FORMAT_RGBA8 ? band.x1 / WORD_BITS : 0;
    for (int y = band.y0; y < band.y1; y++) {
        for (int word = 0; word < usual_words; word++)
            classify_word(job, &usual, word, y, WORD_BITS);
        for (int word = usual_words; word < job->words; word++)
            classify_word(job, &silhouette, word, y, et_min(WORD_BITS, band.x1 - word * WORD_BITS));
    }
}

/* False if memory ran out. */
ET_INLINE bool flood_job_start(flood_job *job, const et_pass_call *call, const et_seed_storage *storage)
{
    *job = (flood_job){.call = call, .storage = *storage, .words = et_divide_up(call->size.width, WORD_BITS)};
    const size_t mask_words = (size_t)job->words * (size_t)call->size.height;
    job->seeded = et_scratch(call->context, 2 * mask_words * sizeof *job->seeded);
    if (!job->seeded)
        return false;
    job->full = job->seeded + mask_words;
    et_for_each_tile(call->context, band_tiling(et_call_image(call, ET_BUFFER_SILHOUETTE), 0.15),
                     classify_rows, job);
    return true;
}

/* Seeds in pixels. Where there is none they are infinite, so that any seed is nearer. */
typedef struct vseed {
    vfloat x, y;
} vseed;

ET_INLINE vseed vseed_none(void)
{
    return (vseed){vec_splat(INFINITY), vec_splat(INFINITY)};
}

ET_INLINE vseed vseed_select(vmask mask, vseed yes, vseed no)
{
    return (vseed){vec_select(mask, yes.x, no.x), vec_select(mask, yes.y, no.y)};
}

ET_INLINE vseed vseed_from_lanes(lane2 point)
{
    return (vseed){lane_lower(point.x), lane_lower(point.y)};
}

ET_INLINE lane2 vseed_lanes(vseed seed)
{
    return (lane2){lane_exact(seed.x), lane_exact(seed.y)};
}

ET_INLINE vseed vseed_of(lane_seed seed)
{
    return vseed_select(lane_surely(seed.exists), vseed_from_lanes(seed.place), vseed_none());
}

ET_INLINE vseed vseed_at_centre(lane_place at)
{
    return vseed_from_lanes(pixel_centre(at));
}

ET_INLINE vfloat vseed_squared_distance(vseed a, vseed b)
{
    return lane_lower(squared_distance(vseed_lanes(a), vseed_lanes(b)));
}

typedef struct nearest_seed {
    vseed seed;
    vfloat squared;
} nearest_seed;

ET_INLINE nearest_seed nearest_none(void)
{
    return (nearest_seed){vseed_none(), vec_splat(INFINITY)};
}

/* The comparison is strict, so the first candidate wins a tie. */
ET_INLINE nearest_seed keep_nearer(nearest_seed best, vseed candidate, vseed centre)
{
    const vfloat squared = vseed_squared_distance(candidate, centre);
    return (nearest_seed){vseed_select(vec_less(squared, best.squared), candidate, best.seed),
                          vec_min(squared, best.squared)};
}

ET_INLINE lane4 vseed_encode(const flood_job *job, lane_place at, vseed seed)
{
    const lane_mask exists = lane_known(mask_not(vec_equal(seed.y, vec_splat(INFINITY))));
    return seed_encode(&job->storage, (lane_seed){vseed_lanes(seed), exists}, pixel_centre(at));
}

ET_INLINE bool storage_is_lossless(const et_seed_storage *storage)
{
    return storage->encoding == ET_SEEDS_PIXELS && et_formats[storage->format].bits[0] == 32;
}

ET_INLINE vpixel stored_as(et_format format, vpixel pixel, et_conversion conversion)
{
    return pixels_decode(&et_formats[format], pixels_encode(&et_formats[format], pixel, conversion),
                         conversion.unorm);
}

/* What the seeds become when they are stored and read back. */
ET_INLINE vseed vseed_stored(const flood_job *job, lane_place at, vseed seed)
{
    const et_slot *silhouette = &job->call->buffers[ET_BUFFER_SILHOUETTE];
    const et_format_info *format = &et_formats[job->storage.format];
    const lane4 texel = vseed_encode(job, at, seed);
    vpixel pixel = {{lane_lower(texel.xyz.x), lane_lower(texel.xyz.y)}};
    if (format->kind == ET_KIND_SNORM)
        pixel = stored_as(ET_FORMAT_RG16_SNORM, pixel, silhouette->conversion);
    else if (format->bits[0] == 16)
        pixel = stored_as(ET_FORMAT_RG16F, pixel, silhouette->conversion);
    return vseed_of(seed_decode(&job->storage, texel_lanes(silhouette, pixel, pixel), pixel_centre(at)));
}

ET_INLINE void store_distance(const flood_job *job, lane_place at, vfloat squared)
{
    lane_store_one(&job->call->buffers[ET_BUFFER_DISTANCE], ET_FORMAT_R32F, at,
                   lane_sqrt(lane_exact(squared)));
}

/* Writes whichever outputs are wanted. The distance is to the seed as it is stored. */
ET_INLINE void store_result(const flood_job *job, lane_place at, vseed seed)
{
    const et_slot *seeds = &job->call->buffers[ET_BUFFER_SEEDS];
    if (seeds->image.data)
        lane_store(seeds, ET_FORMAT_RG32F, at, vseed_encode(job, at, seed));
    if (!et_call_image(job->call, ET_BUFFER_DISTANCE)->data)
        return;
    const vseed stored = storage_is_lossless(&job->storage)
                             ? vseed_select(vec_is_number(seed.y), seed, vseed_none())
                             : vseed_stored(job, at, seed);
    store_distance(job, at, vseed_squared_distance(stored, vseed_at_centre(at)));
}

#endif
