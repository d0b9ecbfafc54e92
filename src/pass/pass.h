/* What a pass is: a row of the table of passes, and the call that its kernel receives. */
#ifndef ET_PASS_PASS_H
#define ET_PASS_PASS_H

#include "base/context.h"
#include "base/rect.h"
#include "sample/slot.h"
#include "settings/buffers.h"

#include <etalon/settings.h>

/* Receives the steps of one pixel, from the scalar kernels. `step` numbers a loop's turns, or is -1. */
typedef struct et_trace {
    int x, y; /* in the pass's output */
    void (*note)(void *user, const char *name, int step, const float *values, int count);
    void *user;
    /* From a user's draw instead: an assignment. The strings last only for the call. */
    void (*note_line)(void *user, const char *file, int line, const char *name, const double *values,
                      int count);
} et_trace;

typedef struct et_pass_call {
    et_context *context;
    const et_settings *settings; /* validated */
    const et_scene *scene;       /* may be NULL, unless the pass draws it */
    et_size size;                /* the frame's */
    et_camera camera;
    /* What the pass reads, and those of its outputs that are wanted. The others have no data. */
    et_slot buffers[ET_BUFFER_CAPACITY];
    /* If not NULL, only these parts of the output are needed. They do not overlap. A pass may write more. */
    const et_rect *regions;
    int region_count;
    bool is_guess;         /* of the search, which does not prove anything on regions: see et_pipeline */
    const et_trace *trace; /* NULL unless a pixel is being explained */
    /* For a range kernel, or NULL: the GPU's own outputs, which may show how it broke a tie. */
    const et_images *supplied;

    /* For a user's draw: which it is, and the size and format of its targets, wanted or not. */
    et_pass pass;
    const et_images *shapes;
    int *written_channels; /* receives, by buffer, the count up to the last that the draw writes; or NULL */
} et_pass_call;

typedef et_status et_kernel(const et_pass_call *call, et_error *error);

/* What decides the inputs of a pass. */
typedef struct et_pass_query {
    const et_settings *settings;
    const et_scene *scene;   /* may be NULL */
    et_buffer_set wanted;    /* of the pass's outputs */
    et_buffer_set position;  /* the buffer that positions come from: position or depth */
    et_buffer_set available; /* what is supplied */
    et_pass pass;
} et_pass_query;

typedef struct et_draw_list et_draw_list; /* pass/draw.h */

typedef struct et_pass_info {
    bool draws_scene;
    et_buffer_set (*reads)(const et_pass_query *query);
    /* Optional. Refuses settings that make no sense together or on this scene, before any work is done. */
    et_status (*check)(const et_pass_query *query, et_error *error);
    /* Optional. How many pixels around its own it reads of its inputs; ET_MAX_SIDE if it may be any. */
    int (*footprint)(const et_settings *settings);
    /* Optional. Lists how a GPU draws the pass. Where it adds no draw, the list's `common` is the one. */
    et_status (*draws)(et_draw_list *list, et_error *error);
    /* Optional. Whether the settings say that it samples NEAREST, which rules out LINEAR at texel centres. */
    bool (*samples_nearest)(const et_settings *settings);
    et_buffer_set read_in_place; /* inputs that it reads only round its own pixel, whatever the footprint */
    bool resamples_surfaces;     /* position, normal and depth may each have any size */
    et_kernel *exact[ET_ISA_COUNT];
    et_kernel *range[ET_ISA_COUNT]; /* NULL for a pass that draws the scene: check/geometry bounds those */
} et_pass_info;

/* The buffer that normals come from. */
static inline et_buffer_set et_normal_inputs(const et_pass_query *query)
{
    return query->settings->normal.source != ET_NORMAL_FROM_BUFFER ? query->position
                                                                   : ET_BIT(ET_BUFFER_NORMAL);
}

/* How many pixels away the positions lie that a normal is made from. */
static inline int et_normal_reach(const et_settings *settings)
{
    return settings->normal.source == ET_NORMAL_FROM_PLANAR
               ? 2
               : settings->normal.source != ET_NORMAL_FROM_BUFFER;
}

static inline const et_image *et_call_image(const et_pass_call *call, et_buffer buffer)
{
    return &call->buffers[buffer].image;
}

typedef void et_tile_function(const void *shared, et_rect tile, int worker);

typedef struct et_tiling {
    et_size area, tile;         /* a tile as wide as ET_MAX_SIDE is a band of whole rows */
    double nanoseconds_a_pixel; /* roughly, on one thread with the widest vectors */
} et_tiling;

/* Calls `function` on every tile of the area, in parallel. */
void et_for_each_tile(et_context *context, et_tiling tiling, et_tile_function *function, const void *shared);

/* The same for a pass's output, where only the call's regions may be needed. No part exceeds a tile. */
void et_for_each_output_tile(const et_pass_call *call, et_tiling tiling, et_tile_function *function,
                             const void *shared);

#endif
