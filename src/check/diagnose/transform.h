/* Transforms of an image, or of its bounds: where each pixel comes from, and what becomes of its value. */
#ifndef ET_CHECK_DIAGNOSE_TRANSFORM_H
#define ET_CHECK_DIAGNOSE_TRANSFORM_H

#include "check/verify/ranges.h"

typedef struct et_transform et_transform;

/* Changes the value of pixel (x, y). It is applied to each bound, so it must be monotonic. */
typedef void et_pixel_map(const et_transform *transform, int x, int y, double rgba[4]);

/* Zero changes nothing. */
struct et_transform {
    bool flips_rows, flips_columns;
    int dx, dy;
    bool blends; /* takes the mean of the pixel and that at the offset, as a linear filter does half-way there
                  */

    et_pixel_map *map;             /* may be NULL */
    double (*curve)(double value); /* of each channel but alpha; may be NULL */
    double error;                  /* relative, of a map whose numbers are known only roughly */
    double numbers[4];             /* for the map, */
    et_rect area;
    et_image image;
    double background; /* of that image */
};

/* The two bounds of an image. Known values have the same image twice. */
typedef struct et_range_image {
    et_image lower, upper;
} et_range_image;

static inline bool et_transform_moves(const et_transform *transform)
{
    return transform->flips_rows || transform->flips_columns || transform->dx || transform->dy;
}

/* The values of an input, as a shader would read them. A transform that moves pixels does nothing else, and
 * repeats the border; `to` may then have any size. `regions` may be NULL, for every pixel. */
void et_transform_input(et_context *context, const et_transform *transform, const et_range_image *from,
                        const et_range_image *to, const et_regions *regions);

/* The bounds of an output, widened by what storing a changed value may add. What enters from beyond the
 * border is undefined. */
void et_transform_output(et_context *context, const et_transform *transform, const et_range_image *from,
                         const et_range_image *to, const et_regions *regions);

#endif
