/* A shortcut of surface.h, on exact values: the surfaces under a run of whole vectors along a row. Each of
 * the formula's steps is taken for all of them before the next, so the settings are tested once, and the CPU
 * can overlap the divisions. Normals from differences read a window, in which each position is decoded once.
 */
#ifndef ET_PASS_SURFACE_RUN_H
#define ET_PASS_SURFACE_RUN_H

#include "pass/surface.h"

enum {
    RUN_VECTORS = 16,
    RUN_PIXELS = RUN_VECTORS * ET_LANES,
    DIFFERENCE_REACH = 2, /* of normal.source=planar; the others reach one pixel */
    WINDOW_ROWS = 2 * DIFFERENCE_REACH + 1
};

/* One row of the pixels around a run, from DIFFERENCE_REACH before it, and clamped to the frame. */
typedef struct window_row {
    float position[3][RUN_PIXELS + ET_MAX_LANES], depth[RUN_PIXELS + ET_MAX_LANES];
    int32_t is_background[RUN_PIXELS + ET_MAX_LANES];
} window_row;

typedef struct surface_run {
    int x, y, count; /* of vectors */
    lane3 position[RUN_VECTORS], normal[RUN_VECTORS];
    vmask is_background[RUN_VECTORS];
    window_row ring[WINDOW_ROWS];
} surface_run;

/* Runs lie one above another where that keeps the window, and otherwise along whole rows. */
ET_INLINE et_size surface_run_tile(const et_pass_call *call)
{
    return call->settings->normal.source == ET_NORMAL_FROM_BUFFER ? (et_size){ET_MAX_SIDE, 8}
                                                                  : (et_size){RUN_PIXELS, 32};
}

/* A run starts with a count of 0. */
ET_INLINE void surface_run_move(surface_run *run, int x, int y, int count)
{
    run->x = x;
    run->y = y;
    run->count = count;
}

ET_INLINE bool shows_surface(const surface_run *run)
{
    for (int i = 0; i < run->count; i++)
        if (!mask_all(run->is_background[i]))
            return true;
    return false;
}

/* Whether positions and normals are simply what two rgba16f buffers of the frame's size hold. */
ET_INLINE bool surfaces_are_halves(const et_pass_call *call)
{
    return has_position_buffer(call) && call->settings->position_space == ET_SPACE_VIEW &&
           normals_are_plain(call) && et_call_image(call, ET_BUFFER_POSITION)->format == ET_FORMAT_RGBA16F &&
           et_call_image(call, ET_BUFFER_NORMAL)->format == ET_FORMAT_RGBA16F &&
           !is_resized(call, ET_BUFFER_POSITION, NULL) && !is_resized(call, ET_BUFFER_NORMAL, NULL);
}

/* Moves the run, and reads its surfaces. False, with no normals, if all is background. */
bool ET_VARIANT(et_surface_run_read)(const et_pass_call *call, int x, int y, int count, surface_run *run);

ET_INLINE lane_place place_in(const surface_run *run, int i)
{
    return (lane_place){run->x + i * ET_LANES, run->y, ET_LANES};
}

/* Pixels of an image from the run's first on, and those of the row after. */
typedef struct run_row {
    char *own;
    const char *next;
    int bytes; /* of a pixel */
} run_row;

ET_INLINE run_row row_from(const et_image *image, int x, int y, int bytes)
{
    return (run_row){pixel_address(image, x, y, bytes),
                     pixel_address(image, x, et_min(y + 1, image->height - 1), bytes), bytes};
}

ET_INLINE run_row run_row_of(const et_image *image, const surface_run *run, int bytes)
{
    return row_from(image, run->x, run->y, bytes);
}

/* The address of a vector. The CPU does not fetch so many streams soon enough, so this asks for the next row.
 */
ET_INLINE char *row_visit(run_row row, int i)
{
    const ptrdiff_t first = (ptrdiff_t)i * ET_LANES * row.bytes;
    for (int offset = 0; offset < ET_LANES * row.bytes; offset += 64)
        __builtin_prefetch(row.next + first + offset, 0, 2);
    return row.own + first;
}

ET_INLINE lane3 pixel_xyz(vpixel pixel)
{
    return (lane3){{pixel.channel[0]}, {pixel.channel[1]}, {pixel.channel[2]}};
}

#if ET_LANES == 8

/* Each word holds two channels of a pixel, as _mm256_shuffle_ps leaves them. This sorts them by channel, and
 * crosses the halves of the vector once, where words_load and vec_from_halves each do. */
ET_INLINE __m256i halves_sorted(vfloat words)
{
    const __m256i by_channel =
        _mm256_broadcastsi128_si256(_mm_setr_epi8(0, 1, 4, 5, 8, 9, 12, 13, 2, 3, 6, 7, 10, 11, 14, 15));
    return _mm256_permutevar8x32_epi32(_mm256_shuffle_epi8((__m256i)words, by_channel),
                                       _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7));
}

ET_INLINE lane3 halves_load(const char *source)
{
    const vfloat a = vec_load(source), b = vec_load(source + sizeof a);
    const __m256i xy = halves_sorted(_mm256_shuffle_ps(a, b, 0x88)),
                  zw = halves_sorted(_mm256_shuffle_ps(a, b, 0xdd));
    return (lane3){{_mm256_cvtph_ps(_mm256_castsi256_si128(xy))},
                   {_mm256_cvtph_ps(_mm256_extracti128_si256(xy, 1))},
                   {_mm256_cvtph_ps(_mm256_castsi256_si128(zw))}};
}

#endif

/* The format is a constant. */
ET_INLINE lane3 row_load(run_row row, int i, et_format format, et_unorm_rule rule)
{
#if ET_LANES == 8
    if (format == ET_FORMAT_RGBA16F)
        return halves_load(row_visit(row, i));
#endif
    return pixel_xyz(pixels_decode(&et_formats[format],
                                   words_load(row_visit(row, i), et_formats[format].bytes, ET_LANES), rule));
}

/* The texels under the run, of a buffer that has the frame's size. `usual` is as in pixels_load. */
ET_INLINE void run_load(const et_slot *slot, et_format usual, const surface_run *run, lane3 *values)
{
    const et_format format = slot->image.format;
    const et_unorm_rule rule = slot->conversion.unorm;
    const int count = run->count;
    if (format == usual) {
        const run_row row = run_row_of(&slot->image, run, et_formats[usual].bytes);
        for (int i = 0; i < count; i++)
            values[i] = row_load(row, i, usual, rule);
        return;
    }
    const run_row row = run_row_of(&slot->image, run, et_formats[format].bytes);
    for (int i = 0; i < count; i++)
        values[i] = pixel_xyz(ET_WIDTH_VARIANT(et_pixels_load)(format, row_visit(row, i), ET_LANES, rule));
}

#endif
