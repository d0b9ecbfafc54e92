/* The rim pass's row in the table of passes. */
#include "lane/variant.h"
#include "pass/draw.h"

ET_DECLARE_VARIANTS(et_kernel, et_rim);

/* With neither a scene nor ids, whatever is not background is one object. */
static et_buffer_set reads(const et_pass_query *query)
{
    const et_buffer_set id = ET_BIT(ET_BUFFER_ID);
    return query->position | et_normal_inputs(query) | (query->scene ? id : query->available & id);
}

static et_status draws(et_draw_list *list, et_error *error)
{
    return et_draws_add_palette(list, list->settings->rim.color, error);
}

static int footprint(const et_settings *settings)
{
    return et_max(et_normal_reach(settings), 1);
}

const et_pass_info et_rim_pass = {.reads = reads,
                                  .footprint = footprint,
                                  .draws = draws,
                                  .exact = ET_EXACT_VARIANTS(et_rim),
                                  .range = ET_RANGE_VARIANTS(et_rim)};
