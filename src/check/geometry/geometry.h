/* Checks of the passes that draw the scene: gbuffer, hull and silhouette. Coverage is a choice among
 * triangles and not an interval, so these passes are not simply run on ranges. Instead:
 *
 *   vertex_error.c      finds each vertex's true place, and how far a GPU may have it from there
 *   bins.c              sorts the triangles into tiles
 *   triangle_setup.c    clips a triangle, and bounds the errors of its edges and planes
 *   depth_test.c        finds how far away each pixel's visible fragment can be
 *   candidates.c        visits the candidates of each pixel: the triangles that some GPU may show there
 *   passes.c            applies each pass's own tests, and resolves samples
 *   fragment_shader.c   bounds what each candidate writes
 *   pixels.c            takes the union of those bounds, or looks for one that holds what the GPU wrote
 */
#ifndef ET_CHECK_GEOMETRY_GEOMETRY_H
#define ET_CHECK_GEOMETRY_GEOMETRY_H

#include "check/verify/judge.h"
#include "lane/variant.h"

typedef et_status et_geometry_function(et_pass pass, const et_pass_call *call, et_judgement *judgements,
                                       et_error *error);
ET_DECLARE_VARIANTS(et_geometry_function, et_geometry_check);

/* Judges the pass's bound outputs together, within the call's regions: one candidate must explain all of a
 * pixel's buffers. Each slot's `image` holds the GPU's values, and `judgements` has one for each buffer. The
 * pass's inputs may be ranges. Begins a pass of the context. */
static inline et_status et_geometry_judge(et_pass pass, const et_pass_call *call, et_judgement *judgements,
                                          et_error *error)
{
    static et_geometry_function *const variants[ET_ISA_COUNT] = ET_RANGE_VARIANTS(et_geometry_check);
    return variants[et_context_isa(call->context)](pass, call, judgements, error);
}

/* Without judgements it is a range kernel: it writes the union of the candidates' bounds into the slots. */
static inline et_status et_geometry_bounds(et_pass pass, const et_pass_call *call, et_error *error)
{
    return et_geometry_judge(pass, call, NULL, error);
}

/* Writes a warning into `text` if the hull visibly comes apart, and else leaves it empty. It looks at no more
 * than `most_triangles`. The caller holds the C locale. Begins a pass of the context. */
et_status et_hull_find_tear(et_context *context, const et_inputs *inputs, et_size size,
                            uint32_t most_triangles, char text[ET_MAX_SENTENCE_BYTES], et_error *error);

#endif
