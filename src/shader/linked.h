/* A pipeline with its shaders translated: what pipeline.c hands to the stages, which are compiled for each
 * variant. */
#ifndef ET_SHADER_LINKED_H
#define ET_SHADER_LINKED_H

#include "lane/variant.h"
#include "shader/doubts.h"
#include "shader/pipeline.h"
#include "shader/triangles.h"

/* One of its shaders, ready to run. */
typedef struct et_stage_call {
    et_context *context;
    const et_pipeline *pipeline;
    const et_bound_shader *bound;
    const et_program *program;
    const et_rect *regions; /* may be NULL, for every pixel */
    int region_count;
    /* At most one of these is not NULL, and the program is then an observed one. */
    const et_pipeline_trace *trace;
    const et_doubt_record *doubts;
} et_stage_call;

/* Fills the output scalars of every vertex, vertex by vertex. */
typedef et_status et_vertex_function(const et_stage_call *stage, et_interval *outputs, et_error *error);
typedef et_status et_fragment_function(const et_stage_call *stage, const et_triangles *triangles,
                                       et_error *error);
typedef et_status et_compute_function(const et_stage_call *stage, et_error *error);

ET_DECLARE_VARIANTS(et_vertex_function, et_shade_vertices);
ET_DECLARE_VARIANTS(et_fragment_function, et_shade_fragments);
ET_DECLARE_VARIANTS(et_compute_function, et_dispatch);

/* The registers of a fragment shader's output at one location. Those that it never writes do not exist. */
void et_target_registers(const et_shader *shader, const et_program *program, int location,
                         et_register registers[4]);

typedef et_status et_stage_function(const void *state, et_stage_call stage, et_error *error);

/* What is done with a pipeline besides computing its targets. Zero is nothing. */
typedef struct et_pipeline_watch {
    const et_pipeline_trace *trace;
    /* Takes over the fragment or compute stage, which it may run any number of times, with `doubts` set. */
    et_status (*audit)(void *user, et_stage_call stage, et_stage_function *run, const void *state,
                       et_error *error);
    void *user;
} et_pipeline_watch;

et_status et_pipeline_run_watched(et_context *context, const et_pipeline *pipeline, bool on_ranges,
                                  et_pipeline_watch watch, et_pipeline_outcome *outcome, et_error *error);

#endif
