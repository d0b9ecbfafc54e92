/* A target between two draws of one pass. */
#ifndef ET_PASS_STAGE_H
#define ET_PASS_STAGE_H

#include "pass/allowance.h"
#include "pass/kernel.h"
#include "pass/regions.h"

ET_INLINE size_t stage_bytes(et_format format, et_size size)
{
    const int pitch = plane_pitch(size.width) * et_formats[format].bytes;
    return (size_t)(1 + ET_RANGE) * (size_t)et_divide_up(pitch, 64) * 64 * (size_t)size.height;
}

/* It is sampled as `source` is. */
ET_INLINE et_slot stage_slot(const et_pass_call *call, const et_slot *source, et_format format, et_size size,
                             char *memory)
{
    const size_t bytes = stage_bytes(format, size) / (1 + ET_RANGE);
    const et_image lower = {memory, size.width, size.height, (ptrdiff_t)bytes / size.height, format};
    et_slot slot = {lower, lower, source->conversion, et_allowance_for(call->settings, format)};
    slot.upper.data = memory + ET_RANGE * bytes;
    slot.allowance.centre = source->allowance.centre;
    return slot;
}

/* The same in scratch memory. */
ET_INLINE et_status stage_make(const et_pass_call *call, const et_slot *source, et_format format,
                               et_size size, et_slot *stage, et_error *error)
{
    char *memory = et_scratch(call->context, stage_bytes(format, size));
    if (!memory)
        return ET_OUT_OF_MEMORY(error);
    *stage = stage_slot(call, source, format, size, memory);
    return ET_OK;
}

/* Makes a call into that of a draw before the last, which covers `margin` pixels around its regions, for
 * later taps. A LINEAR sampler's neighbours are added. */
ET_INLINE et_status call_add_margin(et_pass_call *call, const et_slot *stage, et_size margin, et_error *error)
{
    if (!call->regions)
        return ET_OK;
    const et_regions regions = {call->regions, call->region_count, et_image_size(&stage->image)};
    et_regions around = {.size = regions.size};
    et_block *memory = et_scratch_block(call->context);
    if (!memory ||
        !et_regions_around(&regions, (et_size){margin.width + 1, margin.height + 1}, memory, &around))
        return ET_OUT_OF_MEMORY(error);
    call->regions = around.rects;
    call->region_count = around.count;
    return ET_OK;
}

#endif
