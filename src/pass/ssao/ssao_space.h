/* The space in which the shortcuts of SSAO place taps, and its proofs bound them.
 *
 * They work in a view whose z grows toward the eye, and whose y grows with the rows. Another view is mirrored
 * into that one, and its projection to match. Negation is exact, so this changes no bit. */
#ifndef ET_PASS_SSAO_SPACE_H
#define ET_PASS_SSAO_SPACE_H

#include "pass/ssao/ssao_formula.h"

/* Rounding moves a tap by under 1/16 texel, and the range lane allows as much again. */
#define TEXEL_MARGIN 0.125f
/* Relative to the terms of a sum, far more than its roundings in a proof and in the kernel come to. */
#define ROUNDING_MARGIN 0x1p-17f

ET_INLINE lane3 mirrored(const et_pass_call *call, lane3 v)
{
    return (lane3){v.x, v.y, toward_eye(call, v.z)};
}

ET_INLINE et_matrix mirrored_projection(const et_camera *camera)
{
    et_matrix projection = camera->projection;
    for (int i = 0; i < 4; i++) {
        projection.column[2][i] *= camera->toward_eye;
        projection.column[i][1] *= camera->row_sign;
    }
    return projection;
}

/* A point at the distance d = -z lands on the texel at X = focal[0] * x / d + centre[0], and Y likewise.
 * Without perspective, x is not divided. */
typedef struct tap_space {
    bool has_perspective;
    float focal[2], centre[2];
    et_size texels;
    float bias;
    float margin; /* texels from a tap to the furthest that it may read */
    /* A tap that comes within so many texels of the edge reads something else, or is counted. */
    bool minds_edge;
    float edge[2];
    float least_distance, greatest_distance; /* likewise */
} tap_space;

/* False if the projection shears, or is too extreme for the proofs. */
bool ET_VARIANT(et_tap_space_find)(const ssao_uniforms *uniforms, tap_space *space);

#endif
