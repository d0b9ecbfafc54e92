/* Sets up the check of a pass, and runs it on each tile. */
#include "base/fail.h"
#include "base/float_mode.h"
#include "check/geometry/tile.h"
#include "frame/graph.h"
#include "pass/outline.h"

#include <assert.h>

typedef struct workspace {
    tile_pixels pixels;
    depth_test test;
} workspace;

typedef struct sweep {
    const check_job *job;
    /* Fresh memory is slow, so a worker's room holds its unsorted entries, and then its workspace. */
    et_block **rooms;
    et_tally *tallies; /* of each output of each tile, so that their sums do not depend on the threads */
} sweep;

/* What a GPU leaves in channels that no pass reads is its own affair. */
static int channels_of(const check_job *job, et_buffer buffer, const et_judgement *judgement)
{
    const et_format_info *format = et_format_describe(et_call_image(job->call, buffer)->format);
    if (format->kind == ET_KIND_UINT)
        return 2;
    if (buffer == ET_BUFFER_DEPTH)
        return 1;
    if (!judgement)
        return format->channels;
    const et_settings *settings = job->call->settings;
    const et_format declared = settings->formats[buffer];
    const int channels = declared == ET_FORMAT_NONE
                             ? format->channels
                             : et_min(format->channels, et_format_describe(declared)->channels);
    if (job->pass != ET_PASS_GBUFFER)
        return channels == 4 ? 4 : 1;
    const bool is_folded = settings->normal.encoding == ET_NORMAL_OCTAHEDRAL ||
                           settings->normal.encoding == ET_NORMAL_OCTAHEDRAL_UNSIGNED;
    return et_min(channels, buffer == ET_BUFFER_NORMAL && is_folded ? 2 : 3);
}

/* What a tally counts in: a step of the format's codes, or the values of a float. */
static float tally_units(const et_format_info *format)
{
    const bool has_codes = format->kind != ET_KIND_FLOAT && format->kind != ET_KIND_UINT;
    return has_codes ? channel_largest_code(format, 0) : 1;
}

/* At first, the object that the id names is the one to hold the other buffers to. */
static void list_outputs(check_job *job, const et_judgement *judgements)
{
    const et_pass_call *call = job->call;
    ET_EACH_BUFFER (buffer, et_pass_writes(job->pass)) {
        if (!et_call_image(call, buffer)->data)
            continue;
        const et_judgement *judgement = judgements ? &judgements[buffer] : NULL;
        const int channels = channels_of(job, buffer, judgement);
        assert(job->output_count < MAX_OUTPUTS && job->channel_count + channels <= MAX_CHANNELS);
        const et_format_info *format = &et_formats[et_call_image(call, buffer)->format];
        const unsigned bit = (unsigned)repeats_by_words(format) << job->output_count;
        job->id_output |= buffer == ET_BUFFER_ID ? bit : 0;
        job->albedo_output |= buffer == ET_BUFFER_ALBEDO ? bit : 0;
        job->outputs[job->output_count++] = (check_output){buffer,
                                                           &call->buffers[buffer],
                                                           judgement,
                                                           job->channel_count,
                                                           channels,
                                                           buffer == ET_BUFFER_ID ? MAX_OUTPUTS : 1,
                                                           tally_units(format)};
        job->has_mask |= judgement && judgement->mask.data;
        job->channel_count += channels;
        if (buffer == ET_BUFFER_POSITION || buffer == ET_BUFFER_NORMAL || buffer == ET_BUFFER_ALBEDO)
            job->attributes |= ET_BIT(buffer);
        if (buffer == ET_BUFFER_DEPTH && call->settings->depth.encoding == ET_DEPTH_LINEAR)
            job->attributes |= ET_BIT(ET_BUFFER_POSITION);
    }
}

static float depth_step_of(const et_pass_call *call)
{
    const et_image *depth = et_call_image(call, ET_BUFFER_DEPTH);
    const et_format format =
        et_depth_test_format(call->settings, depth->data ? depth->format : ET_FORMAT_NONE);
    return format == ET_FORMAT_R32F ? 0 : (float)et_texel_step(et_format_describe(format), 0, 1);
}

static void fill_srgb_table(check_job *job)
{
    const et_scene *scene = job->call->scene;
    bool is_needed = false;
    for (size_t i = 0; i < scene->draw_count; i++)
        is_needed |= scene->draws[i].texture && scene->draws[i].texture->image.format == ET_FORMAT_RGBA8_SRGB;
    for (size_t code = 0; is_needed && code < ET_COUNT_OF(job->srgb); code++)
        job->srgb[code] = (float)et_srgb_to_linear((double)code / UINT8_MAX);
}

static et_status bin_draws(et_draw_kind kind, const et_pass_call *call, et_block **rooms,
                           binned_draws *binned, et_error *error)
{
    ET_TRY(ET_VARIANT(et_draw_list_make)(kind, call, &binned->list, error));
    return ET_VARIANT(et_bins_fill)(call, &binned->list, rooms, &binned->bins, error);
}

static void find_line_colors(check_job *job)
{
    const et_scene *scene = job->call->scene;
    const int channels = et_format_describe(job->outputs[0].slot->image.format)->channels;
    job->has_one_color = et_silhouette_has_one_color(scene, channels);
    job->line_color = et_silhouette_default_color(job->call->settings, scene);
}

static et_status bin_pass(check_job *job, et_block **rooms, et_error *error)
{
    const et_settings *settings = job->call->settings;
    if (job->pass == ET_PASS_GBUFFER)
        return bin_draws(ET_DRAW_GBUFFER, job->call, rooms, &job->drawn, error);
    find_line_colors(job);
    if (job->pass == ET_PASS_HULL) {
        if (settings->hull.visibility != ET_VISIBILITY_VISIBLE)
            ET_TRY(bin_draws(ET_DRAW_OUTLINED, job->call, rooms, &job->beside, error));
        return bin_draws(ET_DRAW_HULL, job->call, rooms, &job->drawn, error);
    }
    if (settings->silhouette.visibility != ET_VISIBILITY_ALWAYS)
        ET_TRY(bin_draws(ET_DRAW_OCCLUDERS, job->call, rooms, &job->beside, error));
    return bin_draws(ET_DRAW_SILHOUETTE, job->call, rooms, &job->drawn, error);
}

static bool is_zero_in(const et_image *image, et_rect tile)
{
    static const char zeros[ET_CHECK_TILE_WIDTH * ET_MAX_PIXEL_BYTES];
    const int bytes = et_formats[image->format].bytes;
    for (int y = tile.y0; y < tile.y1; y++)
        if (memcmp(pixel_address(image, tile.x0, y, bytes), zeros,
                   (size_t)(tile.x1 - tile.x0) * (size_t)bytes) != 0)
            return false;
    return true;
}

/* Most tiles of a line's buffer have no triangle, and can only be zero. False if this one needs more work. */
static bool settle_blank_tile(const check_job *job, et_rect tile)
{
    const check_output *output = &job->outputs[0];
    const et_judgement *judgement = output->judgement;
    if (job->pass == ET_PASS_GBUFFER ||
        ET_VARIANT(et_bins_next)(&job->drawn.bins, &(et_bin_cursor){.tile = tile}))
        return false;
    if (!judgement) {
        zero_in(&output->slot->image, tile);
        zero_in(&output->slot->upper, tile);
        return true;
    }
    return is_zero_in(&output->slot->image, tile) &&
           (!judgement->mask.data || is_zero_in(&judgement->mask, tile));
}

static size_t tile_number(et_size size, int x, int y)
{
    return (size_t)(y / ET_CHECK_TILE_HEIGHT) * (size_t)et_divide_up(size.width, ET_CHECK_TILE_WIDTH) +
           (size_t)(x / ET_CHECK_TILE_WIDTH);
}

/* Checks a part of one tile, and adds to its tallies. */
static void check_part(const check_job *job, et_rect part, workspace *own, et_tally *tallies)
{
    ET_VARIANT(et_pixels_begin)(&own->pixels, job, part, tallies);
    if (settle_blank_tile(job, part))
        return;
    const et_rect blocks = {
        part.x0 & -BLOCK_WIDTH, part.y0 & -BLOCK_HEIGHT,
        et_min(et_divide_up(part.x1, BLOCK_WIDTH) * BLOCK_WIDTH, job->call->size.width),
        et_min(et_divide_up(part.y1, BLOCK_HEIGHT) * BLOCK_HEIGHT, job->call->size.height)};
    own->test.job = job;
    own->test.tile = blocks;
    ET_VARIANT(et_pass_check)(&own->test, &own->pixels);
    ET_VARIANT(et_pixels_end)(&own->pixels);
}

static void check_tile(const void *shared, et_rect tile, int worker)
{
    const sweep *all = shared;
    const check_job *job = all->job;
    const et_pass_call *call = job->call;
    et_tally *tallies = all->tallies + tile_number(call->size, tile.x0, tile.y0) * (size_t)job->output_count;
    memset(tallies, 0, (size_t)job->output_count * sizeof *tallies);
    for (int i = 0; i < (call->regions ? call->region_count : 1); i++) {
        const et_rect part = call->regions ? rect_clipped(call->regions[i], tile) : tile;
        if (part.x0 < part.x1 && part.y0 < part.y1)
            check_part(job, part, all->rooms[worker]->data, tallies);
    }
}

static void check_tiles(const sweep *all, size_t tiles, et_judgement *judgements)
{
    const check_job *job = all->job;
    const et_size size = job->call->size;
    const double nanoseconds = 30 + 200.0 * job->drawn.list.triangle_count / size.width / size.height;
    et_for_each_tile(job->call->context,
                     (et_tiling){size, {ET_CHECK_TILE_WIDTH, ET_CHECK_TILE_HEIGHT}, nanoseconds}, check_tile,
                     all);
    for (int k = 0; judgements && k < job->output_count; k++) {
        et_tally *sum = &judgements[job->outputs[k].buffer].tally;
        *sum = (et_tally){0};
        for (size_t tile = 0; tile < tiles; tile++)
            et_tally_add(sum, &all->tallies[tile * (size_t)job->output_count + (size_t)k]);
    }
}

/* Where several surfaces may show, a fault of one buffer can pass for a fault of another. This gives such
 * pixels to the buffers that fail about as widely as the worst one. False if no other buffer was blamed. */
static bool blame_main_failures(check_job *job)
{
    size_t most = 0;
    bool blamed_others = false;
    for (int k = 0; k < job->output_count; k++)
        if (job->outputs[k].judgement->tally.outside > most)
            most = job->outputs[k].judgement->tally.outside;
    for (check_output *output = job->outputs; output < job->outputs + job->output_count; output++) {
        const size_t outside = output->judgement->tally.outside;
        output->fault_cost = outside > most / 16 ? 1 : MAX_OUTPUTS;
        blamed_others |= outside > 0 && outside <= most / 16;
    }
    return blamed_others;
}

/* NULL if memory ran out. */
static et_block **make_rooms(et_context *context)
{
    et_block **rooms = et_scratch(context, (size_t)et_context_threads(context) * sizeof(et_block *));
    for (int worker = 0; rooms && worker < et_context_threads(context); worker++) {
        rooms[worker] = et_scratch_block(context);
        if (!rooms[worker] || !et_block_reserve(rooms[worker], sizeof(workspace), 0))
            return NULL;
    }
    return rooms;
}

et_status ET_VARIANT(et_geometry_check)(et_pass pass, const et_pass_call *call, et_judgement *judgements,
                                        et_error *error)
{
    ET_FLOAT_MODE_SCOPE(ET_FLUSH_DENORMALS);
    et_context *context = call->context;
    ET_TRY(et_scene_validate(call->scene, error));
    et_context_begin_pass(context, et_pass_name(pass));
    check_job job = {
        .pass = pass, .call = call, .depth_step = depth_step_of(call), .judges = judgements != NULL};
    list_outputs(&job, judgements);
    if (job.output_count == 0)
        return ET_OK;
    fill_srgb_table(&job);
    const size_t tiles = tile_number(call->size, call->size.width - 1, call->size.height - 1) + 1;
    sweep all = {.job = &job, .rooms = make_rooms(context)};
    all.tallies = et_scratch(context, tiles * (size_t)job.output_count * sizeof *all.tallies);
    if (!all.rooms || !all.tallies)
        return ET_OUT_OF_MEMORY(error);
    ET_TRY(bin_pass(&job, all.rooms, error));
    for (int worker = 0; worker < et_context_threads(context); worker++)
        ((workspace *)all.rooms[worker]->data)->test.draws = NULL;
    check_tiles(&all, tiles, judgements);
    if (judgements && blame_main_failures(&job))
        check_tiles(&all, tiles, judgements);
    return ET_OK;
}
