/* A shortcut of lookup.c for the usual lookups: at level 0, with no border and no comparison. It finds the
 * texels of a whole batch first, and then reads them all in one call, whose loops are compiled for the
 * format. */
#ifndef ET_SHADER_LOOKUP_FAST_H
#define ET_SHADER_LOOKUP_FAST_H

enum {
    PART_VECTORS = ET_MAX_FRAGMENT_BATCH / ET_LANES /* a wider batch is read in parts */
};

typedef enum lookup_form {
    CLAMPED_NEAREST, /* with no offset */
    NEAREST,
    FETCH
} lookup_form;

/* The first texel that each lane reads. False if that is not all there is to the result. */
ET_INLINE bool find_texel(const request *in, const et_slot *level, lookup_form form, vint *x, vint *y)
{
#if ET_RANGE
    span spans[2];
    vmask is_inside = in->is_active;
    if (form == FETCH)
        is_inside = fetched_spans(in, level, spans);
    ET_UNROLL
    for (int axis = 0; axis < 2 && form != FETCH; axis++)
        spans[axis] = nearest_span(in, level, axis, 0);
    *x = form == NEAREST ? wrapped(in, level, 0, spans[0].first) : spans[0].first;
    *y = form == NEAREST ? wrapped(in, level, 1, spans[1].first) : spans[1].first;
    return !mask_any(mask_or(vint_less(vint_splat(0), spans[0].more | spans[1].more),
                             mask_and(in->is_active, mask_not(is_inside))));
#else
    const vint column = (vint)in->coordinate[0].value, row = (vint)in->coordinate[1].value;
    *x = form == FETCH ? vint_clamp(column, 0, level->image.width - 1) : nearest_index(in, level, 0);
    *y = form == FETCH ? vint_clamp(row, 0, level->image.height - 1) : nearest_index(in, level, 1);
    return form != FETCH || mask_all(vint_equal((*x ^ column) | (*y ^ row), vint_splat(0)));
#endif
}

/* With a constant form, the loop is compiled for it. */
ET_INLINE void read_nearest(request *given, const lookup_registers *at, int first, int count,
                            lookup_form form)
{
    /* Copies, which no store can alias, and whose constants fold. */
    const et_slot level = given->image->levels[0];
    const et_sampler sampler = form == NEAREST ? *given->sampler : (et_sampler){0};
    const et_lookup lookup = {.has_offset = form == NEAREST && given->lookup->has_offset};
    const lookup_registers own = *at;
    request in = {.worker = given->worker, .lookup = &lookup, .sampler = &sampler};
    vint x[PART_VECTORS], y[PART_VECTORS];
    uint32_t unfinished = 0;
    for (int v = 0; v < count; v++) {
        (void)take_operands(&in, own.views, first + v);
        unfinished |= (uint32_t)!find_texel(&in, &level, form, &x[v], &y[v]) << v;
    }
    lane *results[4];
    for (int c = 0; c < 4; c++)
        results[c] = own.results[c] ? own.results[c] + first : NULL;
    ET_VARIANT(et_read_batch)(given->image->levels, x, y, count, results);
    for (; unfinished; unfinished &= unfinished - 1)
        look_up_vector(given, at, first + __builtin_ctz(unfinished));
}

#if !ET_RANGE
ET_INLINE void read_linear(const request *given, const lookup_registers *at, int first, int count,
                           bool in_bytes)
{
    const et_slot level = given->image->levels[0];
    const et_sampler sampler = *given->sampler;
    const et_lookup lookup = *given->lookup;
    request in = {.worker = given->worker, .lookup = &lookup, .sampler = &sampler};
    vint indices[2][2][PART_VECTORS];
    vfloat weights[2][PART_VECTORS];
    for (int v = 0; v < count; v++) {
        (void)take_operands(&in, at->views, first + v);
        ET_UNROLL
        for (int axis = 0; axis < 2; axis++) {
            const texel_pair pair = pair_along(&in, &level, axis, in_bytes);
            indices[axis][0][v] = pair.first;
            indices[axis][1][v] = pair.second;
            weights[axis][v] = pair.weight;
        }
    }
    lane corners[4][4][PART_VECTORS];
    for (int corner = 0; corner < 4; corner++) {
        lane *channels[4];
        for (int c = 0; c < 4; c++)
            channels[c] = at->results[c] ? corners[c][corner] : NULL;
        ET_VARIANT(et_read_batch)
        (given->image->levels, indices[0][corner % 2], indices[1][corner / 2], count, channels);
    }
    for (int c = 0; c < 4; c++)
        for (int v = 0; at->results[c] && v < count; v++)
            at->results[c][first + v].value =
                linear_filter((const vfloat[]){corners[c][0][v].value, corners[c][1][v].value,
                                               corners[c][2][v].value, corners[c][3][v].value},
                              weights[0][v], weights[1][v], in_bytes, level.conversion.unorm);
}
#endif

/* False for any other lookup. */
static bool look_up_quickly(request *in, const lookup_registers *at)
{
    const et_lookup *lookup = in->lookup;
    const bool is_linear = in->sampler->mag_filter == ET_FILTER_LINEAR && !lookup->is_integer;
    if (!in->is_plain || lookup->has_level || lookup->kind == ET_LOOKUP_GATHER || (ET_RANGE && is_linear))
        return false;
    for (int first = 0; first < in->worker->machine.vectors; first += PART_VECTORS) {
        const int count = et_min(PART_VECTORS, in->worker->machine.vectors - first);
        if (lookup->kind == ET_LOOKUP_FETCH)
            read_nearest(in, at, first, count, FETCH);
#if !ET_RANGE
        else if (is_linear && filters_in_bytes(in->image->levels[0].image.format))
            read_linear(in, at, first, count, true);
        else if (is_linear)
            read_linear(in, at, first, count, false);
#endif
        else if (lookup->has_offset || in->sampler->wrap_u || in->sampler->wrap_v)
            read_nearest(in, at, first, count, NEAREST);
        else
            read_nearest(in, at, first, count, CLAMPED_NEAREST);
    }
    return true;
}

#endif
