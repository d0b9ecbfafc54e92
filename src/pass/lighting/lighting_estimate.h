/* What lighting_estimate.c lends to the shortcut on ranges. */
#ifndef ET_PASS_LIGHTING_ESTIMATE_H
#define ET_PASS_LIGHTING_ESTIMATE_H

#include "pass/lighting/lighting_formula.h"

enum {
    ESTIMATE_VECTORS = 16
};

/* Both ends of the formula's range lie within the margin of the colour. */
typedef struct color_estimate {
    vfloat color[3];
    vfloat margin[3]; /* NaN, or at least 1, where nothing bounds them */
} color_estimate;

/* Whether the settings and the formats are such that the estimate's error is bounded. */
bool ET_WIDTH_VARIANT(et_lighting_can_estimate)(const lighting_uniforms *uniforms);

/* For up to ESTIMATE_VECTORS whole vectors from (x, y). Positions and normals are floats that their buffers
 * hold, and albedo and occlusion are linear codes. All are known, and have the frame's size. */
void ET_WIDTH_VARIANT(et_lighting_estimate_ranges)(const lighting_uniforms *uniforms, int x, int y, int count,
                                                   color_estimate *estimates);

#endif
