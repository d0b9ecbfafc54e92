/* Sizes and rectangles of pixels. */
#ifndef ET_BASE_RECT_H
#define ET_BASE_RECT_H

#include "base/scalar.h"

#include <etalon/image.h>

static inline et_size et_image_size(const et_image *image)
{
    return (et_size){image->width, image->height};
}

static inline bool et_same_size(et_size a, et_size b)
{
    return a.width == b.width && a.height == b.height;
}

/* Pixels from (x0, y0) up to but excluding (x1, y1). */
typedef struct et_rect {
    int x0, y0, x1, y1;
} et_rect;

/* The part of `rect` that lies in `bounds`. */
static inline et_rect rect_clipped(et_rect rect, et_rect bounds)
{
    return (et_rect){et_max(rect.x0, bounds.x0), et_max(rect.y0, bounds.y0), et_min(rect.x1, bounds.x1),
                     et_min(rect.y1, bounds.y1)};
}

static inline bool rects_overlap(et_rect a, et_rect b)
{
    return a.y0 < b.y1 && b.y0 < a.y1 && a.x0 < b.x1 && b.x0 < a.x1;
}

static inline et_rect rect_expanded(et_rect rect, int margin)
{
    return (et_rect){rect.x0 - margin, rect.y0 - margin, rect.x1 + margin, rect.y1 + margin};
}

static inline et_rect image_rect(const et_image *image)
{
    return (et_rect){0, 0, image->width, image->height};
}

/* The least rectangle that holds both. Neither may be empty. */
static inline et_rect rect_union(et_rect a, et_rect b)
{
    return (et_rect){et_min(a.x0, b.x0), et_min(a.y0, b.y0), et_max(a.x1, b.x1), et_max(a.y1, b.y1)};
}

/* The same pixels, counted from the corner of `frame`. */
static inline et_rect rect_within(et_rect rect, et_rect frame)
{
    return (et_rect){rect.x0 - frame.x0, rect.y0 - frame.y0, rect.x1 - frame.x0, rect.y1 - frame.y0};
}

#endif
