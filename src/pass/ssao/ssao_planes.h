/* The view z of every texel, in the mirrored view, decoded once into floats. */
#ifndef ET_PASS_SSAO_PLANES_H
#define ET_PASS_SSAO_PLANES_H

#include "pass/ssao/ssao_block.h"

/* The z of a background that hides nothing. To the range lane NaN would mean any z. */
#define NOWHERE (ET_RANGE ? -0x1p100f : NAN)

enum {
    COARSE = 4
};

/* A filter blends all three coordinates of a world position before z is taken from them. */
ET_INLINE bool blends_world_positions(const et_pass_call *call)
{
    return filters_taps(call) && call->settings->position_space == ET_SPACE_WORLD &&
           call->settings->ssao.tap_depth == ET_TAP_DEPTH_Z;
}

typedef struct tap_sampler {
    bool filters;
    bool blends_world; /* see blends_world_positions */
    et_wrap wrap;      /* of the sampler */
    et_wrap rule;      /* ssao.wrap */
} tap_sampler;

typedef struct z_planes {
    const et_pass_call *call;
    tap_sampler sampler;
    lane_plane z;
    lane_plane world[3]; /* where those are blended. z then only bounds the blends, for the proofs */
    lane_plane coarse;   /* for ranges: bounds on z in each square of COARSE texels a side */
    et_slot slot;        /* of z */
    surface_depth border;
} z_planes;

/* No limit is at or below NOWHERE, so the one comparison of a tap also tests for the background. */
ET_INLINE lane hide_background(const et_pass_call *call, lane_mask is_background, lane z)
{
    return call->settings->ssao.background == ET_BACKGROUND_CLEAR
               ? lane_select(is_background, lane_const(NOWHERE), z)
               : z;
}

/* They are in the call's scratch memory. False if that ran out. */
bool ET_VARIANT(et_z_planes_make)(const ssao_uniforms *uniforms, z_planes *planes);

/* Fills BAND_ROWS whole rows, or the last few. */
void ET_VARIANT(et_z_planes_decode)(const z_planes *planes, et_rect band);

#endif
