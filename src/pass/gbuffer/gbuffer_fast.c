/* The shortcuts of gbuffer.c. The arithmetic is the same, but each step runs along a strip of a tile. What is
 * the same for a whole draw, or for the background, is encoded once and copied. */
#include "pass/gbuffer/encoding_inl.h"
#include "pass/gbuffer/gbuffer.h"
#include "raster/strip_inl.h"

enum {
    TARGETS = ET_BUFFER_SECTION + 1,
    ROW_VECTORS = ET_TILE_SIDE / ET_LANES,
    STRIP_VECTORS = ET_STRIP_PIXELS / ET_LANES
};

typedef struct gbuffer_job {
    const et_pass_call *call;
    et_raster raster;
    et_buffer_set bound;
    unsigned albedo_reads; /* by any draw */
    float clear[TARGETS][4];
    palette_entry *albedos, *sections; /* encoded */
    tile_strip background[TARGETS];
} gbuffer_job;

/* One strip of a tile. Each step runs along all of it, so that its slow divisions overlap. */
typedef struct surface_strip {
    vint ids[STRIP_VECTORS], sections[STRIP_VECTORS];
    lane3 positions[STRIP_VECTORS], normals[STRIP_VECTORS];
    albedo_varyings albedos[STRIP_VECTORS];
} surface_strip;

ET_INLINE void interpolate(fragments *pixels, owner_mix mix, unsigned needs, unsigned reads,
                           surface_strip *strip, int i)
{
    fragments_begin(pixels, mix);
    strip->ids[i] = pixels->id;
    if (needs & ET_NEEDS_POSITION)
        strip->positions[i] = fragments_varying3(pixels, mix, ET_VARYING_POSITION);
    if (needs & ET_NEEDS_NORMAL)
        strip->normals[i] = fragments_facing_normal(pixels, mix);
    if (needs & ET_NEEDS_VERTEX_SECTION)
        strip->sections[i] = fragments_vertex_section(pixels, mix);
    albedo_varyings_find(pixels, mix, reads, 0, &strip->albedos[i]);
}

/* `sole_planes` are those of the strip's only owner, or NULL. */
ET_INLINE void strip_interpolate_as(const et_tile *tile, int y, unsigned needs, unsigned reads,
                                    const float *sole_planes, surface_strip *restrict strip)
{
    const int32_t *owners = tile->owners + tile_index(0, y);
    fragments pixels;
    pixels.mix = ONE_OWNER;
    pixels.planes[0] = sole_planes;
    pixels.x = vec_from_int(vint_ramp() + tile->area.x0);
    for (int column = 0; column < ROW_VECTORS; column++, pixels.x += ET_LANES) {
        const int32_t *first = owners + tile_index(column * ET_LANES, 0);
        pixels.y = vec_splat((float)y);
        for (int i = column; i < STRIP_VECTORS; i += ROW_VECTORS, first += ET_BLOCK_SIDE, pixels.y += 1.0f) {
            if (!sole_planes)
                fragments_locate(tile, first, &pixels);
            if (pixels.mix == ONE_OWNER)
                interpolate(&pixels, ONE_OWNER, needs, reads, strip, i);
            else if (pixels.mix == TWO_OWNERS)
                interpolate(&pixels, TWO_OWNERS, needs, reads, strip, i);
            else
                interpolate(&pixels, MANY_OWNERS, needs, reads, strip, i);
        }
    }
}

/* Finds the strip's ids and attributes. */
static void strip_interpolate(const gbuffer_job *job, const et_tile *tile, int y, int32_t sole_owner,
                              surface_strip *strip)
{
    const unsigned needs = job->raster.request.needs & ~(unsigned)ET_NEEDS_ALBEDO;
    const unsigned usual = ET_NEEDS_POSITION | ET_NEEDS_NORMAL;
    if (!job->raster.request.needs) {
        for (int i = 0; i < STRIP_VECTORS; i++)
            strip->ids[i] = strip_vector(tile->owners + tile_index(0, y), (unsigned)i * ET_LANES);
    } else if (ET_LANES < 8 || needs != usual || job->albedo_reads) {
        strip_interpolate_as(tile, y, needs, job->albedo_reads, NULL, strip);
    } else if (sole_owner < 0) {
        strip_interpolate_as(tile, y, usual, 0, NULL, strip);
    } else {
        float planes[ET_PLANE_WORDS * (1 + ET_VARYING_COLOR)]; /* a copy, which can stay in registers */
        memcpy(planes, slot_planes(tile, sole_owner), sizeof planes);
        strip_interpolate_as(tile, y, usual, 0, planes, strip);
    }
}

/* Most strips are halves with no NaN, which take a third of the instructions. */
static void vectors_put(const float clear[4], const surface_strip *strip, const lane3 *values,
                        tile_strip *target)
{
    const bool is_plain =
        target->format == ET_FORMAT_RGBA16F && target->target->conversion.half == ET_HALF_TOWARD_ZERO;
    const vint zero = {0}, opaque = vec_to_halves(vec_splat(0), vec_splat(1), false),
               cleared_xy = vec_to_halves(vec_splat(clear[0]), vec_splat(clear[1]), false),
               cleared_zw = vec_to_halves(vec_splat(clear[2]), vec_splat(clear[3]), false);
    vmask has_nan = mask_first(0);
    for (int i = 0; is_plain && i < STRIP_VECTORS; i++) {
        const vfloat x = values[i].x.value, y = values[i].y.value, z = values[i].z.value;
        const vmask covered = vint_less(zero, strip->ids[i]);
        has_nan = mask_or(has_nan, mask_and(covered, mask_not(vec_is_number(x + y + z))));
        words_store_zipped(strip_address(target, i * ET_LANES, 8),
                           vint_select(covered, vec_to_halves(x, y, false), cleared_xy),
                           vint_select(covered, (vec_to_halves(z, z, false) & 0xffff) | opaque, cleared_zw));
    }
    for (int i = 0; (!is_plain || mask_any(has_nan)) && i < STRIP_VECTORS; i++)
        strip_put(target, ET_FORMAT_RGBA16F, i * ET_LANES,
                  opaque_or_cleared(values[i], strip->ids[i], pixel_splat(clear)));
}

static void positions_put(const gbuffer_job *job, const surface_strip *strip, tile_strip *target)
{
    const et_pass_call *call = job->call;
    if (position_is_plain(call->settings)) {
        vectors_put(job->clear[ET_BUFFER_POSITION], strip, strip->positions, target);
        return;
    }
    lane4 texels[STRIP_VECTORS];
    position_texels(call->settings, &call->camera, strip->positions, STRIP_VECTORS, texels);
    for (int i = 0; i < STRIP_VECTORS; i++)
        strip_put(target, ET_FORMAT_RGBA16F, i * ET_LANES,
                  texel_or_cleared(texels[i], strip->ids[i], pixel_splat(job->clear[ET_BUFFER_POSITION])));
}

ET_INLINE void normals_finish(const gbuffer_job *job, surface_strip *strip)
{
    const et_normal_encoding encoding = job->call->settings->normal.encoding;
    for (int i = 0; i < STRIP_VECTORS; i++)
        strip->normals[i] = lane3_normalize(strip->normals[i]);
    for (int i = 0; encoding != ET_NORMAL_SIGNED && i < STRIP_VECTORS; i++)
        strip->normals[i] = encoded(encoding, strip->normals[i]);
}

ET_INLINE void albedos_put(const gbuffer_job *job, const surface_strip *strip, tile_strip *target)
{
    for (int i = 0; i < STRIP_VECTORS; i++) {
        const vint ids = strip->ids[i];
        const et_draw *first = job->albedo_reads && ids[0] ? &job->call->scene->draws[ids[0] - 1] : NULL;
        vpixel albedo;
        if (job->albedo_reads && !mask_all(vint_equal(ids, vint_splat(ids[0])))) {
            albedo = pixel_splat(job->clear[ET_BUFFER_ALBEDO]);
            albedo_of_draws(&job->raster, ids, &strip->albedos[i], &albedo);
        } else if (first && et_draw_has_varying_albedo(first)) {
            ET_VARIANT(et_albedo)(&strip->albedos[i], first, job->raster.conversion.unorm, &albedo);
        } else {
            palette_put(job->albedos, ids, target, i * ET_LANES);
            continue;
        }
        strip_put(target, ET_FORMAT_RGBA8, i * ET_LANES, albedo);
    }
}

ET_INLINE void depths_put(const gbuffer_job *job, const et_tile *tile, int y, const surface_strip *strip,
                          tile_strip *target)
{
    const et_raster_request *request = &job->raster.request;
    const et_slot slot = strip_slot(target);
    for (int i = 0; i < STRIP_VECTORS; i++)
        depth_store(job->call, request, strip_vector(tile->depths + tile_index(0, y), (unsigned)i * ET_LANES),
                    vint_less(vint_splat(0), strip->ids[i]),
                    request->needs & ET_NEEDS_POSITION ? strip->positions[i].z.value : vec_splat(0), &slot,
                    (lane_place){i * ET_LANES, 0, ET_LANES});
}

/* `targets` has a strip for each buffer. */
ET_INLINE void strip_shade(const gbuffer_job *job, const et_tile *tile, int y, int32_t sole_owner,
                           tile_strip *targets)
{
    const et_buffer_set bound = job->bound;
    const et_raster_request *request = &job->raster.request;
    surface_strip strip;
    strip_interpolate(job, tile, y, sole_owner, &strip);
    if (bound & ET_BIT(ET_BUFFER_NORMAL))
        normals_finish(job, &strip);
    if (bound & ET_BIT(ET_BUFFER_POSITION))
        positions_put(job, &strip, &targets[ET_BUFFER_POSITION]);
    if (bound & ET_BIT(ET_BUFFER_ALBEDO))
        albedos_put(job, &strip, &targets[ET_BUFFER_ALBEDO]);
    if (bound & ET_BIT(ET_BUFFER_NORMAL))
        vectors_put(job->clear[ET_BUFFER_NORMAL], &strip, strip.normals, &targets[ET_BUFFER_NORMAL]);
    if (bound & ET_BIT(ET_BUFFER_DEPTH))
        depths_put(job, tile, y, &strip, &targets[ET_BUFFER_DEPTH]);
    if (bound & ET_BIT(ET_BUFFER_ID))
        memcpy(targets[ET_BUFFER_ID].bytes, strip.ids, sizeof strip.ids);
    if (request->needs & ET_NEEDS_VERTEX_SECTION)
        memcpy(targets[ET_BUFFER_SECTION].bytes, strip.sections, sizeof strip.sections);
    else
        for (int i = 0; (bound & ET_BIT(ET_BUFFER_SECTION)) && i < STRIP_VECTORS; i++)
            palette_put(job->sections, strip.ids[i], &targets[ET_BUFFER_SECTION], i * ET_LANES);
}

static void shade_tile(const void *shared, et_tile *tile)
{
    const gbuffer_job *job = shared;
    const et_rect area = tile->area;
    const bool is_empty = et_tile_is_empty(tile);
    if (!is_empty) {
        ET_VARIANT(et_tile_clear)(tile, depth_key_of_far(&job->raster));
        ET_VARIANT(et_tile_cover)(tile, 0);
    }
    tile_strip targets[TARGETS];
    ET_EACH_BIT (buffer, (unsigned)job->bound)
        strip_begin(&targets[buffer], &job->call->buffers[buffer]);
    for (int y = area.y0; y < area.y1; y += ET_STRIP_ROWS) {
        const int32_t sole_owner = is_empty ? 0 : strip_sole_value(tile->owners + tile_index(0, y));
        if (sole_owner != 0)
            strip_shade(job, tile, y, sole_owner, targets);
        ET_EACH_BIT (buffer, (unsigned)job->bound)
            strip_flush(sole_owner != 0 ? &targets[buffer] : &job->background[buffer], area, y);
    }
}

/* False if memory ran out. */
static bool make_palettes(gbuffer_job *job)
{
    const et_pass_call *call = job->call;
    const size_t count =
        job->bound & (ET_BIT(ET_BUFFER_ALBEDO) | ET_BIT(ET_BUFFER_SECTION)) ? call->scene->draw_count : 0;
    job->albedos = palette_allocate(call->context, count);
    job->sections = palette_allocate(call->context, count);
    if (!job->albedos || !job->sections)
        return false;
    for (size_t id = 0; id <= count; id++) {
        const uint32_t section[4] = {id ? et_draw_section(call->scene, id - 1) : 0};
        memcpy(job->sections[id], section, sizeof section);
        memcpy(job->albedos[id], id ? call->scene->draws[id - 1].color : job->clear[ET_BUFFER_ALBEDO],
               sizeof(palette_entry));
    }
    if (is_bound(call, ET_BUFFER_ALBEDO))
        job->albedos = palette_encode(call->context, job->albedos, count, &call->buffers[ET_BUFFER_ALBEDO]);
    return job->albedos != NULL;
}

static void background_encode(gbuffer_job *job, et_buffer buffer)
{
    et_gbuffer_clear_value(job->call->settings, &job->call->camera, buffer, job->clear[buffer]);
    const vpixel pixel = pixel_splat(job->clear[buffer]);
    tile_strip *strip = &job->background[buffer];
    strip_begin(strip, &job->call->buffers[buffer]);
    strip_put_any(strip, 0, &pixel);
    for (int index = ET_LANES; index < ET_STRIP_PIXELS; index *= 2)
        memcpy(strip_address(strip, index, strip->pixel_bytes), strip->bytes,
               (size_t)index * (size_t)strip->pixel_bytes);
}

et_shortcut ET_VARIANT(et_gbuffer_fast)(const et_pass_call *call, const et_raster *raster)
{
    gbuffer_job job = {.call = call, .raster = *raster};
    for (et_buffer buffer = 0; buffer <= ET_BUFFER_SECTION; buffer++)
        if (is_bound(call, buffer)) {
            job.bound |= ET_BIT(buffer);
            background_encode(&job, buffer);
        }
    for (size_t i = 0; raster->request.needs & ET_NEEDS_ALBEDO && i < call->scene->draw_count; i++)
        job.albedo_reads |= albedo_reads(&call->scene->draws[i]);
    if (!make_palettes(&job))
        return ET_SHORTCUT_OUT_OF_MEMORY;
    et_raster_each_tile(raster, 2, shade_tile, &job);
    return ET_SHORTCUT_TAKEN;
}
