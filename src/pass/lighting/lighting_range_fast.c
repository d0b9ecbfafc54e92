/* A shortcut on ranges, for known inputs and a target of 8 bits. The code of a bound never falls as the bound
 * rises. So where all colours within the margin of an estimate have one least code and one greatest, those
 * are the formula's. The other pixels are copied into a frame of one row, and take the formula together. */
#include "pass/lighting/lighting_estimate.h"
#include "raster/quads_inl.h"

enum {
    INPUTS = 4,
    RUN_PIXELS = ESTIMATE_VECTORS * ET_LANES,
    ROW_PIXELS = 16 * ET_LANES
};

/* The buffers that the formula reads. Without occlusion, albedo comes twice. */
typedef struct estimate_job {
    const lighting_uniforms *uniforms;
    et_buffer inputs[INPUTS];
} estimate_job;

/* Pixels that wait for the formula, each as y << 16 | x. */
typedef struct doubtful_pixels {
    int32_t places[ROW_PIXELS + ET_LANES];
    int count;
} doubtful_pixels;

ET_INLINE void *address_of(const et_image *image, int32_t place, size_t bytes)
{
    return pixel_address(image, place & 0xffff, place >> 16, (int)bytes);
}

ET_INLINE void copy_to_row_as(const et_image *image, const doubtful_pixels *pixels, size_t bytes,
                              char *restrict row)
{
    for (int i = 0; i < pixels->count; i++)
        memcpy(row + (size_t)i * bytes, address_of(image, pixels->places[i], bytes), bytes);
}

static et_image copy_to_row(const et_image *image, const doubtful_pixels *pixels, char *row)
{
    const size_t bytes = (size_t)et_formats[image->format].bytes;
    if (bytes == 1)
        copy_to_row_as(image, pixels, 1, row);
    else if (bytes == 4)
        copy_to_row_as(image, pixels, 4, row);
    else if (bytes == 8)
        copy_to_row_as(image, pixels, 8, row);
    else
        copy_to_row_as(image, pixels, bytes, row);
    return (et_image){row, pixels->count, 1, 0, image->format};
}

/* `row_call` is a copy of the call, whose buffers it replaces. */
ET_NOINLINE void settle(const estimate_job *job, et_pass_call *row_call, doubtful_pixels *pixels)
{
    const et_slot *buffers = job->uniforms->call->buffers, lit = buffers[ET_BUFFER_LIT];
    const int count = pixels->count;
    char rows[INPUTS][ROW_PIXELS * ET_MAX_PIXEL_BYTES];
    for (int i = 0; i < INPUTS; i++) {
        et_slot *slot = &row_call->buffers[job->inputs[i]];
        slot->image = slot->upper = copy_to_row(&buffers[job->inputs[i]].image, pixels, rows[i]);
    }
    uint32_t lower[ROW_PIXELS], upper[ROW_PIXELS];
    row_call->buffers[ET_BUFFER_LIT].image = (et_image){lower, count, 1, 0, ET_FORMAT_RGBA8};
    row_call->buffers[ET_BUFFER_LIT].upper = (et_image){upper, count, 1, 0, ET_FORMAT_RGBA8};
    row_call->size = (et_size){count, 1};
    ET_VARIANT(et_lighting_tile)
    (&(lighting_uniforms){row_call, job->uniforms->lights}, (et_rect){0, 0, count, 1}, 0);
    for (int i = 0; i < count; i++) {
        memcpy(address_of(&lit.image, pixels->places[i], 4), &lower[i], 4);
        memcpy(address_of(&lit.upper, pixels->places[i], 4), &upper[i], 4);
    }
    pixels->count = 0;
}

/* Stores the bounds of an estimate, and returns the lanes where they may not be the formula's. */
ET_INLINE vmask store_estimate(const et_slot *lit, lane_place at, const color_estimate *estimate)
{
    const et_format_info *format = &et_formats[ET_FORMAT_RGBA8];
    const et_allowance *allowance = &lit->allowance;
    vuint lower = (vuint)normalised_bound(format, 3, vec_splat(1), allowance, -1) << 24,
          upper = (vuint)normalised_bound(format, 3, vec_splat(1), allowance, 1) << 24;
    vint differing = {0};
    ET_UNROLL
    for (int c = 0; c < 3; c++) {
        const vfloat least = estimate->color[c] - estimate->margin[c],
                     most = estimate->color[c] + estimate->margin[c];
        const vint first = normalised_bound(format, c, least, allowance, -1),
                   last = normalised_bound(format, c, most, allowance, 1);
        differing |= (first ^ normalised_bound(format, c, most, allowance, -1)) |
                     (last ^ normalised_bound(format, c, least, allowance, 1));
        lower |= (vuint)first << 8 * c;
        upper |= (vuint)last << 8 * c;
    }
    vint_store(pixel_address(&lit->image, at.x, at.y, 4), (vint)lower);
    vint_store(pixel_address(&lit->upper, at.x, at.y, 4), (vint)upper);
    const vfloat margins = estimate->margin[0] + estimate->margin[1] + estimate->margin[2];
    return mask_not(mask_and(vint_equal(differing, vint_splat(0)), vec_less(margins, vec_splat(1))));
}

static void estimate_tile(const void *shared, et_rect tile, int worker)
{
    const estimate_job *job = shared;
    et_pass_call row_call = *job->uniforms->call;
    const et_slot lit = row_call.buffers[ET_BUFFER_LIT];
    const int end = tile.x1 - (tile.x1 - tile.x0) % ET_LANES;
    doubtful_pixels doubtful = {0};
    color_estimate estimates[ESTIMATE_VECTORS];
    for (int y = tile.y0; y < tile.y1; y++)
        for (int x = tile.x0; x < end; x += RUN_PIXELS) {
            const int count = et_min(ESTIMATE_VECTORS, (end - x) / ET_LANES);
            ET_WIDTH_VARIANT(et_lighting_estimate_ranges)(job->uniforms, x, y, count, estimates);
            for (int i = 0; i < count; i++) {
                const lane_place at = {x + i * ET_LANES, y, ET_LANES};
                const vmask is_doubtful = store_estimate(&lit, at, &estimates[i]);
                doubtful.count = (int)(lanes_append(doubtful.places + doubtful.count, is_doubtful,
                                                    place_columns(at) | y << 16) -
                                       doubtful.places);
                if (doubtful.count > ROW_PIXELS - ET_LANES)
                    settle(job, &row_call, &doubtful);
            }
        }
    if (doubtful.count)
        settle(job, &row_call, &doubtful);
    ET_VARIANT(et_lighting_tile)(job->uniforms, (et_rect){end, tile.y0, tile.x1, tile.y1}, worker);
}

static bool is_known_as(const et_pass_call *call, et_buffer buffer, et_number_kind kind)
{
    const et_slot *slot = &call->buffers[buffer];
    return slot->image.data && slot_is_known(slot) && !is_resized(call, buffer, NULL) &&
           et_formats[slot->image.format].kind == kind;
}

ET_SHORTCUT(et_lighting_range_fast, const lighting_uniforms *uniforms)
{
    const et_pass_call *call = uniforms->call;
    const et_lighting_settings *settings = &call->settings->lighting;
    const et_buffer ao = settings->ao == ET_AO_NONE ? ET_BUFFER_ALBEDO : occlusion_buffer(settings);
    if (et_context_isa(call->context) == ET_ISA_SCALAR || call->regions ||
        call->settings->position_space != ET_SPACE_VIEW || !normals_are_plain(call) ||
        !is_known_as(call, ET_BUFFER_POSITION, ET_KIND_FLOAT) ||
        !is_known_as(call, ET_BUFFER_NORMAL, ET_KIND_FLOAT) ||
        !is_known_as(call, ET_BUFFER_ALBEDO, ET_KIND_UNORM) || !is_known_as(call, ao, ET_KIND_UNORM) ||
        !ET_WIDTH_VARIANT(et_lighting_can_estimate)(uniforms))
        return ET_SHORTCUT_DECLINED;
    const estimate_job job = {uniforms, {ET_BUFFER_POSITION, ET_BUFFER_NORMAL, ET_BUFFER_ALBEDO, ao}};
    et_for_each_output_tile(call,
                            band_tiling(et_call_image(call, ET_BUFFER_LIT), 2.0 + settings->lights.rows),
                            estimate_tile, &job);
    return ET_SHORTCUT_TAKEN;
}
