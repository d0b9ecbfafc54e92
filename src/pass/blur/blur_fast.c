/* The blur's shortcuts. Every sum still has the formula's terms, in its order.
 *
 * - A task takes a strip of the frame through both directions, so what lies between them stays in the cache.
 * - A block of the strip decodes the texels that it reads once, into windows, and not once for each tap.
 * - Where a block reads only one value, all its pixels have the same result, which is computed once.
 * - Where the four channels of each texel are equal, as those of white objects are, one stands for all. */
#include "pass/blur/blur_fast.h"
#include "lane/vec_lanes.h"
#include "pass/outline_fast.h"

enum {
    BLOCK_WIDTH = 64,
    BLOCK_HEIGHT = 32,
    STRIP_WIDTH = 256,       /* of a task whose second direction is y */
    DOWNSAMPLE_TEXELS = 512, /* of the silhouette, across a task of the reduction */
    DOWNSAMPLE_ROWS = 16
};

/* The range of a texel that a LINEAR sampler may read depends on the texels around it. */
ET_INLINE int filter_margin(const et_slot *slot)
{
    return ET_RANGE && slot->allowance.centre > 0;
}

ET_NOINLINE bool reads_one_value(const et_slot *slot, et_rect rect)
{
    return slot_is_uniform(slot,
                           rect_clipped(rect_expanded(rect, filter_margin(slot)), image_rect(&slot->image)));
}

ET_NOINLINE bool reads_only_grey(const et_slot *slot, et_rect rect)
{
    const et_image image = slot->image;
    if (!holds_words(slot))
        return false;
    rect = rect_clipped(rect, image_rect(&image));
    for (int y = rect.y0; y < rect.y1; y++) {
        vint differences = {0};
        for (int x = rect.x0; x < rect.x1; x += ET_LANES) {
            const vint word =
                words_load(pixel_address(&image, x, y, 4), 4, et_min(ET_LANES, image.width - x)).word[0];
            differences |= word ^ word >> 8;
        }
        if (!mask_all(vint_equal(differences & 0xffffff, vint_splat(0))))
            return false;
    }
    return true;
}

/* How much of a block must be computed, given the part of the source that it reads. */
typedef struct block_work {
    et_rect pixels;
    int channels;
    bool is_uniform; /* `pixels` is then only the first vector, to be repeated */
} block_work;

static block_work work_of(const blur_draw *draw, et_rect block, et_rect read)
{
    const int channels = blurred_channels(draw);
    if (reads_one_value(draw->source, read))
        return (block_work){
            {block.x0, block.y0, et_min(block.x0 + ET_LANES, block.x1), block.y0 + 1}, channels, true};
    return (block_work){block, channels == 1 || reads_only_grey(draw->source, read) ? 1 : 4, false};
}

ET_NOINLINE void repeat_corner(const et_slot *slot, et_rect rect)
{
    const int bytes = et_formats[slot->image.format].bytes;
    const size_t row_bytes = (size_t)(rect.x1 - rect.x0) * (size_t)bytes;
    for (int is_upper = 0; is_upper <= ET_RANGE; is_upper++) {
        const et_image *image = is_upper ? &slot->upper : &slot->image;
        char *first = pixel_address(image, rect.x0, rect.y0, bytes);
        for (size_t done = (size_t)bytes; done < row_bytes; done *= 2)
            memcpy(first + done, first, done < row_bytes - done ? done : row_bytes - done);
        for (int y = rect.y0 + 1; y < rect.y1; y++)
            memcpy(pixel_address(image, rect.x0, y, bytes), first, row_bytes);
    }
}

/* For a power of two up to 16. */
ET_INLINE void deinterleave_power(const char *row, int factor, vint columns[ET_MAX_BLUR_DOWNSAMPLE])
{
    ET_UNROLL
    for (int i = 0; i < factor; i++)
        columns[i] = vint_load(row + (size_t)i * sizeof(vint));
    vint_deinterleave(columns, factor, __builtin_ctz((unsigned)factor));
}

/* Gives columns[i] the i-th word of each lane's square, without gathering. */
static void deinterleave(const char *row, int factor, vint columns[ET_MAX_BLUR_DOWNSAMPLE])
{
    if (factor == 2)
        deinterleave_power(row, 2, columns);
    else if (factor == 4)
        deinterleave_power(row, 4, columns);
    else if (factor == 8)
        deinterleave_power(row, 8, columns);
    else if (factor == 16)
        deinterleave_power(row, 16, columns);
    else
        for (int square = 0; square < ET_LANES; square++)
            for (int i = 0; i < factor; i++, row += 4)
                memcpy((char *)&columns[i] + square * (ptrdiff_t)4, row, 4);
}

ET_INLINE lane4 square_mean(const et_slot *silhouette, lane_place at, int factor, int channels)
{
    const et_slot words = slot_of_format(silhouette, ET_FORMAT_RGBA8);
    const et_image *image = &silhouette->image;
    const lane_sum zero = lane_sum_start(lane_const(0));
    lane_sum sums[4] = {zero, zero, zero, zero};
    for (int y = 0; y < factor; y++) {
        if (holds_words(silhouette) && (at.x + ET_LANES) * factor <= image->width) {
            vint columns[ET_MAX_BLUR_DOWNSAMPLE];
            deinterleave(pixel_address(image, at.x * factor, et_min(at.y * factor + y, image->height - 1), 4),
                         factor, columns);
            for (int x = 0; x < factor; x++)
                add_texel(sums, channels, &words, words_decode(&words, columns[x]));
        } else {
            for (int x = 0; x < factor; x++)
                add_texel(sums, channels, silhouette, square_texel(silhouette, at, factor, x, y));
        }
    }
    return mean_of(sums, channels, factor * factor);
}

static void downsample_tile(const void *shared, et_rect tile, __attribute__((unused)) int worker)
{
    const blur_draw *draw = shared;
    const int factor = draw->call->settings->blur.downsample;
    const block_work work = work_of(
        draw, tile, (et_rect){tile.x0 * factor, tile.y0 * factor, tile.x1 * factor, tile.y1 * factor});
    ET_EACH_PLACE (at, work.pixels)
        lane_store(draw->target, ET_FORMAT_RGBA8, at,
                   work.channels == 4 ? square_mean(draw->source, at, factor, 4)
                                      : square_mean(draw->source, at, factor, 1));
    if (work.is_uniform)
        repeat_corner(draw->target, tile);
}

static void downsample(const blur_draw *draw)
{
    const int factor = draw->call->settings->blur.downsample;
    const et_size tile = {et_divide_up(DOWNSAMPLE_TEXELS, factor * ET_MAX_LANES) * ET_MAX_LANES,
                          et_divide_up(DOWNSAMPLE_ROWS, factor)};
    const et_tiling tiling = {et_image_size(&draw->target->image), tile, 0.4 * factor * factor};
    et_for_each_output_tile(draw->call, tiling, downsample_tile, draw);
}

/* The pixels that the taps of `rect` read. */
ET_INLINE et_rect rect_of_taps(et_rect rect, et_blur_axis axis, int radius)
{
    return axis == ET_BLUR_ALONG_X ? (et_rect){rect.x0 - radius, rect.y0, rect.x1 + radius, rect.y1}
                                   : (et_rect){rect.x0, rect.y0 - radius, rect.x1, rect.y1 + radius};
}

static et_size window_size(et_blur_axis axis, int radius)
{
    const et_rect window =
        rect_of_taps((et_rect){0, 0, BLOCK_WIDTH + ET_MAX_LANES, BLOCK_HEIGHT}, axis, radius);
    return (et_size){window.x1 - window.x0, window.y1 - window.y0};
}

/* For a source whose taps' ranges are more than those of its texels. */
ET_NOINLINE void fill_windows_with_taps(const blur_draw *draw, et_rect rect, const lane_plane windows[4],
                                        int channels)
{
    ET_EACH_PLACE (at, rect) {
        const lane4 texel = tap_texel(draw, at, 0);
        for (int c = 0; c < channels; c++)
            plane_store(&windows[c], at.x - rect.x0, at.y - rect.y0,
                        blurred_channel(draw->source, texel, channels, c));
    }
}

ET_INLINE void fill_windows(const blur_draw *draw, et_rect rect, const lane_plane windows[4], int channels)
{
    const et_slot source = *draw->source;
    if (filter_margin(&source))
        fill_windows_with_taps(draw, rect, windows, channels);
    else if (channels == 4 || holds_color(&source))
        window_fill(windows, 4 - channels, channels, &source, ET_FORMAT_RGBA8, rect, ET_WRAP_CLAMP);
    else
        window_fill(windows, 0, 1, &source, ET_FORMAT_R8, rect, ET_WRAP_CLAMP);
}

/* blur_main's sum, of taps that start at `first` in the windows and lie `step` apart. */
ET_INLINE lane4 convolve(const lane_plane windows[4], int channels, ptrdiff_t first, ptrdiff_t step, int taps,
                         const float *weights)
{
    lane_sum sums[4];
    ET_UNROLL
    for (int c = 0; c < channels; c++)
        sums[c] = lane_sum_start(term(window_load(&windows[c], first), weights, 0));
    for (int tap = 1; tap < taps; tap++) {
        ET_UNROLL
        for (int c = 0; c < channels; c++)
            sums[c] = lane_sum_add(sums[c], term(window_load(&windows[c], first + tap * step), weights, tap));
    }
    return mean_of(sums, channels, weights ? 1 : taps);
}

ET_INLINE void convolve_block(const blur_sweep *sweep, et_rect block, void *scratch, int channels)
{
    const blur_draw *draw = &sweep->draw;
    const int radius = draw->taps->radius, taps = 2 * radius + 1;
    const et_size size = window_size(draw->axis, radius);
    lane_plane windows[4];
    ET_UNROLL
    for (int c = 0; c < channels; c++)
        windows[c] = plane_among(scratch, c, size.width, size.height);
    fill_windows(draw, rect_within(rect_of_taps(block, draw->axis, radius), sweep->source_area), windows,
                 channels);

    const et_slot target = *draw->target;
    const ptrdiff_t step = draw->axis == ET_BLUR_ALONG_X ? 1 : windows[0].pitch;
    ET_EACH_PLACE (at, block) {
        const ptrdiff_t first = plane_index(&windows[0], at.x - block.x0, at.y - block.y0);
        const lane4 result = draw->taps->is_box
                                 ? convolve(windows, channels, first, step, taps, NULL)
                                 : convolve(windows, channels, first, step, taps, draw->taps->weights);
        const lane_place stored = {at.x - sweep->target_area.x0, at.y - sweep->target_area.y0, at.count};
        if (channels == 1 && !holds_color(&target))
            lane_store(&target, ET_FORMAT_R8, stored, result);
        else
            lane_store(&target, ET_FORMAT_RGBA8, stored, result);
    }
}

static void blur_block(const blur_sweep *sweep, et_rect block, void *scratch)
{
    const blur_draw *draw = &sweep->draw;
    const et_rect read = rect_within(rect_of_taps(block, draw->axis, draw->taps->radius), sweep->source_area);
    const block_work work = work_of(draw, block, read);
    if (work.channels == 4)
        convolve_block(sweep, work.pixels, scratch, 4);
    else
        convolve_block(sweep, work.pixels, scratch, 1);
    if (work.is_uniform)
        repeat_corner(draw->target, rect_within(block, sweep->target_area));
}

static void run_sweep(const blur_sweep *sweep, void *scratch)
{
#if !ET_RANGE
    if (ET_VARIANT(et_box_sweep)(sweep, scratch) == ET_SHORTCUT_TAKEN)
        return;
#endif
    const et_rect area = sweep->area;
    for (int y = area.y0; y < area.y1; y += BLOCK_HEIGHT)
        for (int x = area.x0; x < area.x1; x += BLOCK_WIDTH)
            blur_block(sweep, rect_clipped((et_rect){x, y, x + BLOCK_WIDTH, y + BLOCK_HEIGHT}, area),
                       scratch);
}

static size_t sweep_scratch_bytes(int width, int radius)
{
    size_t bytes = box_scratch_bytes(width);
    for (et_blur_axis axis = ET_BLUR_ALONG_X; axis <= ET_BLUR_ALONG_Y; axis++) {
        const et_size window = window_size(axis, radius);
        if (bytes < planes_bytes(4, window.width, window.height))
            bytes = planes_bytes(4, window.width, window.height);
    }
    return bytes;
}

typedef struct blur_job {
    blur_draw whole;      /* from the silhouette or its reduction, to blurred, along the last axis */
    size_t between_bytes; /* of what one task keeps between the directions */
    size_t worker_bytes;
    char *workers;
} blur_job;

/* A strip spans the frame in the second direction, so no result of the first is computed twice. */
static void blur_strip(const void *shared, et_rect strip, int worker)
{
    const blur_job *job = shared;
    const et_list *axes = &job->whole.call->settings->blur.axes;
    const et_rect frame = image_rect(&job->whole.target->image);
    char *memory = job->workers + (size_t)worker * job->worker_bytes, *scratch = memory + job->between_bytes;
    blur_sweep last = {job->whole, frame, frame, strip};
    et_slot between;
    if (axes->count > 1) {
        const et_rect read = rect_of_taps(strip, last.draw.axis, last.draw.taps->radius);
        const et_rect needed = rect_clipped(rect_expanded(read, filter_margin(last.draw.source)), frame);
        between = blur_stage(last.draw.call, (et_size){needed.x1 - needed.x0, needed.y1 - needed.y0}, memory);
        blur_sweep first = {job->whole, frame, needed, needed};
        first.draw.axis = (et_blur_axis)axes->items[0];
        first.draw.target = last.draw.source = &between;
        last.source_area = needed;
        run_sweep(&first, scratch);
    }
    run_sweep(&last, scratch);
}

ET_SHORTCUT(et_blur_fast, const et_pass_call *call, const et_blur_taps *taps)
{
    const et_blur_settings *settings = &call->settings->blur;
    const et_slot *silhouette = &call->buffers[ET_BUFFER_SILHOUETTE],
                  *blurred = &call->buffers[ET_BUFFER_BLURRED];
    const et_size size = et_image_size(&blurred->image);
    const et_blur_axis last = (et_blur_axis)settings->axes.items[settings->axes.count - 1];
    const et_size strip =
        last == ET_BLUR_ALONG_X ? (et_size){size.width, BLOCK_HEIGHT} : (et_size){STRIP_WIDTH, size.height};
    blur_job job = {.whole = {call, taps, silhouette, blurred, last},
                    .between_bytes =
                        stage_bytes(blur_stage_format(call),
                                    (et_size){strip.width + 2 * ET_RANGE, strip.height + 2 * ET_RANGE})};
    job.worker_bytes = job.between_bytes + sweep_scratch_bytes(size.width, taps->radius);
    job.workers = et_scratch(call->context, (size_t)et_context_threads(call->context) * job.worker_bytes);
    if (!job.workers)
        return ET_SHORTCUT_OUT_OF_MEMORY;
    et_slot smaller;
    if (settings->downsample > 1) {
        char *memory = et_scratch(call->context, stage_bytes(blur_stage_format(call), size));
        if (!memory)
            return ET_SHORTCUT_OUT_OF_MEMORY;
        smaller = blur_stage(call, size, memory);
        et_pass_call wider = *call;
        if (call_add_margin(&wider, &smaller, reach_from(&settings->axes, 0, taps->radius), NULL) != ET_OK)
            return ET_SHORTCUT_OUT_OF_MEMORY;
        downsample(&(blur_draw){.call = &wider, .source = silhouette, .target = &smaller});
        job.whole.source = &smaller;
    }
    et_for_each_output_tile(call, (et_tiling){size, strip, 0.5 + 0.2 * taps->radius}, blur_strip, &job);
    return ET_SHORTCUT_TAKEN;
}
