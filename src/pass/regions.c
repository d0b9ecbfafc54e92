#include "pass/regions.h"

enum {
    MOST_PIECES = 4, /* into which wrapping cuts a rectangle */
    BAND_ROWS = 32
};

typedef struct span {
    int first, end;
} span;

/* Scales and grows a span along one axis. What lies beyond an edge goes to the second, which may be empty. */
static void spans_around(span old, int old_side, int side, int margin, span spans[2])
{
    const int first = old.first * side / old_side - margin,
              end = et_divide_up(old.end * side, old_side) + margin;
    spans[0] = end - first >= side ? (span){0, side} : (span){et_max(first, 0), et_min(end, side)};
    spans[1] = end - first >= side ? (span){0, 0}
               : first < 0         ? (span){first + side, side}
                                   : (span){0, end - side};
}

/* Adds one to rectangles that do not overlap, in place of those that it comes to cover. Returns their count.
 */
static int join(et_rect *rects, int count, et_rect added)
{
    for (int i = 0; i < count; i++)
        if (rects_overlap(rects[i], added)) {
            added = rect_union(added, rects[i]);
            rects[i] = rects[--count];
            i = -1;
        }
    rects[count] = added;
    return count + 1;
}

/* A region is one task, so one that is much of the frame is cut up. Returns the new count. */
static int cut_large(et_rect *rects, int count, et_size size)
{
    for (int i = 0, uncut = count; i < uncut; i++) {
        et_rect *rect = &rects[i];
        if (2.0 * (rect->x1 - rect->x0) * (rect->y1 - rect->y0) <= (double)size.width * size.height)
            continue;
        for (; rect->y1 - rect->y0 > BAND_ROWS; rect->y0 += BAND_ROWS)
            rects[count++] = (et_rect){rect->x0, rect->y0, rect->x1, rect->y0 + BAND_ROWS};
    }
    return count;
}

bool et_regions_around(const et_regions *regions, et_size margin, et_block *memory, et_regions *around)
{
    const et_size from = regions->size, size = around->size;
    const size_t most = (size_t)MOST_PIECES * (size_t)regions->count + (size_t)size.height / BAND_ROWS;
    if (!et_block_reserve(memory, most * sizeof(et_rect), 0))
        return false;
    int count = 0;
    for (const et_rect *rect = regions->rects; rect < regions->rects + regions->count; rect++) {
        span across[2], up[2];
        spans_around((span){rect->x0, rect->x1}, from.width, size.width, margin.width, across);
        spans_around((span){rect->y0, rect->y1}, from.height, size.height, margin.height, up);
        for (int i = 0; i < MOST_PIECES; i++) {
            const et_rect piece = {across[i % 2].first, up[i / 2].first, across[i % 2].end, up[i / 2].end};
            if (piece.x0 < piece.x1 && piece.y0 < piece.y1)
                count = join(memory->data, count, piece);
        }
    }
    around->rects = memory->data;
    around->count = cut_large(memory->data, count, size);
    return true;
}

double et_regions_area(const et_regions *regions)
{
    double area = 0;
    for (const et_rect *rect = regions->rects; rect < regions->rects + regions->count; rect++)
        area += (double)(rect->x1 - rect->x0) * (rect->y1 - rect->y0);
    return area;
}
