/* Runs the graph on ranges: each wanted buffer is bounded from the supplied buffers upstream of it. */
#ifndef ET_CHECK_VERIFY_RANGES_H
#define ET_CHECK_VERIFY_RANGES_H

#include "frame/plan.h"
#include "pass/regions.h"

#include <etalon/verify.h>

/* Zero is an empty one. It keeps its memory from one plan to the next. */
typedef struct et_ranges {
    et_context *context;
    et_inputs inputs; /* the supplied images that the plan uses are in the formats that they had on the GPU */
    et_plan plan;     /* `computed` holds the wanted buffers, and those that are carried */
    /* Whether a pass may read texel centres through a LINEAR sampler, whose interpolated coordinate takes in
     * a little of the neighbours. The ranges then hold those without it, but are slower. Planning keeps it.
     */
    bool filters_centres;
    bool is_guess; /* as in et_pass_call. Planning keeps it too */
    /* Unless the reach is 0, that pass reads what is carried no further from its own pixel. */
    et_pass near_reader;
    int reach;
    et_bounds bounds;
    int written_channels[ET_BUFFER_CAPACITY]; /* of what a draw has bounded, as in et_pass_call; else 0 */
    double steps[ET_PASS_CAPACITY]; /* that each draw took when it last ran, as base/meter.h counts them */
    et_block restored[ET_BUFFER_CAPACITY], lower[ET_BUFFER_CAPACITY], upper[ET_BUFFER_CAPACITY];
    et_block rects;
} et_ranges;

et_status et_ranges_plan(et_ranges *ranges, et_context *context, const et_inputs *inputs,
                         et_buffer_set wanted, et_error *error);
void et_ranges_release(et_ranges *ranges);
/* The same plan and bounds, in which passes can run again and leave these as they are. Release it. */
et_ranges et_ranges_fork(const et_ranges *ranges);

/* et_image_in_block, for memory that is used once. */
et_status et_fresh_image(et_block *block, et_image shape, et_image *image, et_error *error);

/* A call of the pass with its inputs bound: as known values where supplied, else as their bounds. */
et_status et_ranges_call(const et_ranges *ranges, et_pass pass, et_pass_call *call, et_error *error);

/* Makes room for the bounds of one of the call's outputs. */
et_status et_ranges_bind_output(et_ranges *ranges, et_buffer buffer, et_pass_call *call, et_error *error);

/* A slot with the allowance that the settings give its format. */
et_slot et_ranges_slot(const et_settings *settings, et_image lower, et_image upper);

/* Bounds some outputs of one pass. `regions` may be NULL, for every pixel. */
et_status et_ranges_compute(et_ranges *ranges, et_pass pass, et_buffer_set outputs, const et_regions *regions,
                            et_error *error);

/* Most shaders fetch texels or sample them NEAREST, so a pass is first bounded without filters_centres. If it
 * fails, et_ranges_widen sets that, and bounds the pass and what is carried to it again. */
bool et_ranges_may_widen(const et_ranges *ranges, et_pass pass);
et_pass_set et_ranges_widened(const et_ranges *ranges, et_pass pass); /* which passes those are */
et_status et_ranges_widen(et_ranges *ranges, et_pass pass, et_error *error);

/* How far beyond the regions of the last of `passes` they read each buffer, in its pixels. */
void et_ranges_margins(const et_ranges *ranges, et_pass_set passes, int margins[ET_BUFFER_CAPACITY]);

/* Runs `passes`, as far as the regions of the last of them need. */
et_status et_ranges_compute_passes(et_ranges *ranges, et_pass_set passes, const et_regions *regions,
                                   et_error *error);

/* How many of a supplied buffer's channels mean something: users' alpha in an opaque buffer may be anything.
 */
int et_judged_channels(const et_settings *settings, et_buffer buffer, const et_image *as_supplied);

/* The same for a buffer that has been bounded, of which a draw may write fewer. */
int et_bounded_channels(const et_ranges *ranges, et_buffer buffer, const et_image *as_supplied);

#endif
