/* What the candidates of each pixel come to: either their union, which gives bounds, or whether one of them
 * explains all that a GPU stored there. */
#include "check/geometry/pixels_fast.h"
#include "check/geometry/tile.h"

/* Leaves in `buffer` the least and the greatest that a GPU may store for a value. */
ET_NOINLINE void block_encode(block_buffer *buffer, const et_slot *like, const lane value[4])
{
    block_buffer_open(buffer, like);
    lane_store(&buffer->slot, ET_FORMAT_RGBA16F, whole_block,
               (lane4){{value[0], value[1], value[2]}, value[3]});
}

void ET_VARIANT(et_block_round)(const et_slot *like, const lane value[4], lane stored[4])
{
    block_buffer buffer;
    block_encode(&buffer, like, value);
    const vpixel lower = pixels_load_any(&buffer.slot.image, 0, 0, ET_LANES, ET_UNORM_D3D11);
    const vpixel upper = pixels_load_any(&buffer.slot.upper, 0, 0, ET_LANES, ET_UNORM_D3D11);
    for (int channel = 0; channel < 4; channel++)
        stored[channel] = (lane){lower.channel[channel], upper.channel[channel]};
}

ET_INLINE vint integer_from_halves(vfloat low, vfloat high)
{
    return (vint)((vuint)vec_truncate(vec_clamp(high, 0, 65535)) << 16) |
           vec_truncate(vec_clamp(low, 0, 65535));
}

ET_INLINE void stored_decode_as(const et_format_info *format, const et_allowance *allowance, vwords words,
                                int channels, bool takes_shortcuts, stored_value *stored)
{
    if (format->kind == ET_KIND_UINT) {
        lane halves[2];
        integer_to_halves(words.word[0], halves);
        stored[0] = (stored_value){halves[0], halves[0]};
        stored[1] = (stored_value){halves[1], halves[1]};
        return;
    }
    ET_UNROLL
    for (int channel = 0; channel < 4; channel++) {
        if (channel >= channels || channel >= format->channels)
            break;
        if (takes_shortcuts && format->kind == ET_KIND_FLOAT && format->bits[channel] == 16) {
            const vfloat value = channel_decode(format, channel, &words, ET_UNORM_D3D11);
            if (halves_are_inner(value)) {
                stored[channel] = inner_halves_stored_from(value, allowance);
                continue;
            }
        }
        stored[channel] = channel_stored_from(format, channel, &words, allowance);
    }
}

void ET_VARIANT(et_block_load_stored)(const et_slot *slot, block_place at, int channels, stored_value *stored)
{
    stored_decode_as(&et_formats[slot->image.format], &slot->allowance, block_words(&slot->image, at),
                     channels, false, stored);
}

/* With a constant format, this compiles to that format's few instructions. As a shortcut, ids, flat colours
 * and lines mostly repeat the block before, and so decode as it did. */
ET_INLINE void stored_load_as(const et_format_info *format, tile_pixels *pixels, int k)
{
    const check_output *output = &pixels->job->outputs[k];
    const vwords words = block_words_as(&output->slot->image, format->bytes, pixels->at);
    prefetch_share(&output->slot->image, format->bytes, pixels->at, 1);
    prefetch_next_blocks(&output->slot->image, format->bytes, pixels->at);
    if (repeats_by_words(format)) {
        if (pixels->has_decoded && mask_all(vint_equal(words.word[0], pixels->decoded[k])))
            return;
        pixels->decoded[k] = words.word[0];
        pixels->settled_id = 0;
    }
    const et_allowance allowance = output->slot->allowance; /* a copy, which the stores cannot alias */
    stored_decode_as(format, &allowance, words, output->channels, pixels->job->drawn.list.takes_shortcuts,
                     pixels->stored + output->first_channel);
}

ET_INLINE void stored_load(tile_pixels *pixels, int k)
{
    const et_format format = pixels->job->outputs[k].slot->image.format;
    switch (ET_LANES >= 8 ? format : ET_FORMAT_NONE) {
#define CASE(format)                                                                                         \
    case format:                                                                                             \
        stored_load_as(&et_formats[format], pixels, k);                                                      \
        break;
        CASE(ET_FORMAT_RGBA8)
        CASE(ET_FORMAT_RGBA16F)
        CASE(ET_FORMAT_R32F)
        CASE(ET_FORMAT_R32UI)
#undef CASE
    default:
        stored_load_as(&et_formats[format], pixels, k);
    }
}

/* An undefined value counts as the whole line. */
ET_INLINE void union_add(tile_pixels *pixels, const check_job *job, vmask where, const lane *values)
{
    lane *ranges = pixels->outcome.ranges;
    for (int channel = 0; channel < job->channel_count; channel++) {
        const lane value = values[channel], range = ranges[channel];
        const vfloat lower = vec_max(value.lower, vec_splat(-INFINITY)),
                     upper = vec_min(value.upper, vec_splat(INFINITY));
        ranges[channel] = (lane){vec_select(where, vec_min(lower, range.lower), range.lower),
                                 vec_select(where, vec_max(upper, range.upper), range.upper)};
    }
}

/* The four channels of an output, from the job's. */
ET_INLINE void output_pixel(const check_output *output, const lane *values, lane pixel[4])
{
    for (int channel = 0; channel < 4; channel++) {
        const lane value = values[output->first_channel + et_min(channel, output->channels - 1)];
        pixel[channel] = range_where(vec_less(range_magnitude(value), vec_splat(INFINITY)), value);
    }
    if (output->channels == 1)
        pixel[3] = lane_const(1);
}

ET_NOINLINE void bounds_store(const check_output *output, block_place at, const lane *values)
{
    const et_slot *slot = output->slot;
    block_buffer buffer;
    if (slot->image.format == ET_FORMAT_R32UI) {
        const lane *halves = values + output->first_channel;
        vint_store(buffer.lower, integer_from_halves(halves[0].lower, halves[1].lower));
        vint_store(buffer.upper, integer_from_halves(halves[0].upper, halves[1].upper));
    } else {
        lane pixel[4];
        output_pixel(output, values, pixel);
        block_encode(&buffer, slot, pixel);
    }
    block_copy(&slot->image, at, buffer.lower, true);
    block_copy(&slot->upper, at, buffer.upper, true);
}

ET_INLINE vmask range_misses(lane value, lane accepted)
{
    const vmask meets =
        mask_and(vec_less_equal(value.lower, accepted.upper), vec_less_equal(accepted.lower, value.upper));
    return mask_and(range_is_defined(value), mask_not(meets));
}

ET_INLINE vint bits_where(vmask mask, int32_t bits)
{
    return vint_select(mask, vint_splat(bits), vint_splat(0));
}

typedef struct output_match {
    vmask fails, is_sole, is_defined;
    vfloat widest, widths;
} output_match;

/* Compares one output of a candidate with what is stored, and finds how wide its ranges are. */
ET_INLINE output_match match_channels(int channels, const stored_value *stored, const lane *values)
{
    output_match match = {mask_first(0), mask_first(ET_LANES), mask_first(ET_LANES), vec_splat(0),
                          vec_splat(0)};
    ET_UNROLL_4
    for (int c = 0; c < channels; c++) {
        match.fails = mask_or(match.fails, range_misses(values[c], stored[c].accepted));
        match.is_sole =
            mask_and(mask_and(match.is_sole, vec_less_equal(stored[c].sole.lower, values[c].lower)),
                     vec_less_equal(values[c].upper, stored[c].sole.upper));
        match.is_defined = mask_and(match.is_defined, range_is_defined(values[c]));
        match.widest = vec_max(values[c].upper - values[c].lower, match.widest);
        match.widths += values[c].upper - values[c].lower;
    }
    return match;
}

/* Matches some outputs, a bit for each. Returns the lanes at which those that are `flat` can only be stored
 * as they are. */
ET_INLINE vmask match_add(tile_pixels *pixels, unsigned outputs, unsigned flat, vmask where,
                          const lane *values)
{
    const check_job *job = pixels->job;
    block_outcome *outcome = &pixels->outcome;
    vint faults = {0}, undecided = {0}, undefined = {0};
    vmask settled = mask_first(ET_LANES);
    ET_EACH_BIT (k, outputs) {
        const check_output *output = &job->outputs[k];
        const stored_value *stored = pixels->stored + output->first_channel;
        const lane *own = values + output->first_channel;
        const output_match match = output->channels == 3   ? match_channels(3, stored, own)
                                   : output->channels == 1 ? match_channels(1, stored, own)
                                                           : match_channels(output->channels, stored, own);
        faults += bits_where(match.fails, output->fault_cost << MAX_OUTPUTS | 1 << k);
        undecided |= bits_where(mask_not(match.is_sole), 1 << k);
        undefined |= bits_where(mask_not(match.is_defined), 1 << k);
        outcome->widest[k] = vec_select(where, vec_max(match.widest, outcome->widest[k]), outcome->widest[k]);
        outcome->widths[k] = vec_select(where, vec_max(match.widths, outcome->widths[k]), outcome->widths[k]);
        if (flat >> k & 1)
            settled = mask_and(mask_and(settled, match.is_sole), mask_not(match.fails));
    }
    outcome->undecided = vint_select(where, outcome->undecided | undecided, outcome->undecided);
    outcome->undefined = vint_select(where, outcome->undefined | undefined, outcome->undefined);
    const vmask is_closer = mask_and(where, vint_less(faults, outcome->faults));
    outcome->faults = vint_select(is_closer, faults, outcome->faults);
    if (!mask_any(mask_and(is_closer, vint_less(vint_splat(0), faults))))
        return settled;
    ET_EACH_BIT (k, outputs)
        for (int c = job->outputs[k].first_channel, end = c + job->outputs[k].channels; c < end; c++)
            outcome->ranges[c] = (lane){vec_select(is_closer, values[c].lower, outcome->ranges[c].lower),
                                        vec_select(is_closer, values[c].upper, outcome->ranges[c].upper)};
    return settled;
}

ET_INLINE unsigned all_outputs(const check_job *job)
{
    return (1U << job->output_count) - 1;
}

void ET_VARIANT(et_pixels_open)(tile_pixels *pixels, block_place at, bool takes_union)
{
    const check_job *job = pixels->job;
    block_outcome *outcome = &pixels->outcome;
    pixels->at = at;
    pixels->takes_union = takes_union;
    if (takes_union) {
        for (int channel = 0; channel < job->channel_count; channel++)
            outcome->ranges[channel] = (lane){vec_splat(INFINITY), vec_splat(-INFINITY)};
        return;
    }
    outcome->faults = vint_splat(INT32_MAX);
    outcome->undecided = outcome->undefined = vint_splat(0);
    for (int k = 0; k < job->output_count; k++) {
        outcome->widest[k] = outcome->widths[k] = vec_splat(0);
        stored_load(pixels, k);
    }
    pixels->has_decoded = job->drawn.list.takes_shortcuts;
}

void ET_VARIANT(et_pixels_add)(tile_pixels *pixels, vmask where, const lane *values)
{
    if (pixels->takes_union)
        union_add(pixels, pixels->job, where, values);
    else
        match_add(pixels, all_outputs(pixels->job), 0, where, values);
}

/* As a shortcut, an id or a flat colour that was found to be the only legal value adds nothing again. */
void ET_VARIANT(et_pixels_add_shaded)(tile_pixels *pixels, const surface *s, const fragment *f)
{
    const check_job *job = pixels->job;
    const vmask where = f->covers.possibly;
    const bool is_settled =
        pixels->settled_id == s->id && !mask_any(mask_and(where, mask_not(pixels->settled)));
    const unsigned outputs = all_outputs(job) & ~(is_settled ? s->flat_outputs : 0);
    lane values[MAX_CHANNELS + SPARE_CHANNELS];
    ET_VARIANT(et_fragment_shade)(job, outputs, s, f, values);
    if (pixels->takes_union) {
        union_add(pixels, job, where, values);
        return;
    }
    const vmask settled = match_add(pixels, outputs, s->flat_outputs, where, values);
    if (!is_settled && job->drawn.list.takes_shortcuts) {
        pixels->settled_id = s->id;
        pixels->settled = settled;
    }
}

void ET_VARIANT(et_pixels_note_either)(tile_pixels *pixels, vmask where)
{
    block_outcome *match = &pixels->outcome;
    match->widest[0] = vec_select(where, vec_splat(1), match->widest[0]);
    match->widths[0] = vec_select(where, vec_splat((float)pixels->job->channel_count), match->widths[0]);
}

ET_INLINE double joined_halves(float low, float high)
{
    return (double)high * 65536 + (double)low;
}

/* Adds the distances of the lanes that are `outside` from the closest candidate, and keeps the worst. Any
 * wrong integer is 1 away. */
ET_NOINLINE void count_excess(const tile_pixels *pixels, const check_output *output, vmask outside,
                              et_tally *tally)
{
    const block_place at = pixels->at;
    const lane *own = pixels->outcome.ranges + output->first_channel;
    const stored_value *stored = pixels->stored + output->first_channel;
    const et_format_info *format = &et_formats[output->slot->image.format];
    const vwords words = block_words(&output->slot->image, at);
    if (format->kind == ET_KIND_UINT) {
        const int i = __builtin_ctz(mask_bits(outside));
        const double legal = joined_halves(own[0].lower[i], own[1].lower[i]);
        tally->excess += __builtin_popcount(mask_bits(outside));
        et_tally_keep_worse(tally,
                            &(et_outlier){block_columns(at)[i], block_rows(at)[i], 0,
                                          (uint32_t)words.word[0][i], legal, legal},
                            1);
        return;
    }
    const vpixel values = pixels_decode(format, words, ET_UNORM_D3D11);
    lane legal[4];
    output_pixel(output, pixels->outcome.ranges, legal);
    ET_VARIANT(et_block_round)(output->slot, legal, legal);
    for (int c = 0; c < output->channels; c++) {
        /* A range that reaches infinity gives no bounds, but what misses it has still missed something. */
        legal[c] = lane_select(lane_known(range_is_defined(legal[c])), legal[c], own[c]);
        const vfloat value = values.channel[c],
                     distance = vec_max(legal[c].lower - value, value - legal[c].upper);
        const vfloat excess = vec_select(
            vec_is_number(value), vec_max(distance * output->units, vec_splat(FLT_MIN)), vec_splat(INFINITY));
        ET_EACH_BIT (i, mask_bits(mask_and(outside, range_misses(own[c], stored[c].accepted)))) {
            tally->excess += et_lesser(excess[i], ET_MAX_COUNTED_EXCESS);
            if (excess[i] >= tally->worst_excess)
                et_tally_keep_worse(tally,
                                    &(et_outlier){block_columns(at)[i], block_rows(at)[i], c, value[i],
                                                  legal[c].lower[i], legal[c].upper[i]},
                                    excess[i]);
        }
    }
}

ET_INLINE vmask has_bit(vint bits, int bit)
{
    return vint_less(vint_splat(0), bits & vint_splat(1 << bit));
}

/* A choice between surfaces is no looseness: a wrong value must still be that of one of them. So only a
 * candidate's own range counts, against the size of what is stored. A line is loose if it may be there or
 * not. */
ET_INLINE vmask is_loose(const tile_pixels *pixels, int k)
{
    const check_job *job = pixels->job;
    const check_output *output = &job->outputs[k];
    const vfloat widest = pixels->outcome.widest[k];
    vmask loose = vec_less(vec_splat(job->pass == ET_PASS_GBUFFER ? ET_VISIBLE_SHARE : 0.9f), widest);
    const stored_value *stored = pixels->stored + output->first_channel;
    const bool is_float = et_formats[output->slot->image.format].kind == ET_KIND_FLOAT;
    for (int c = 0; is_float && mask_any(loose) && c < output->channels; c++)
        loose = mask_and(loose,
                         mask_not(vec_less(widest, range_magnitude(stored[c].accepted) * ET_VISIBLE_SHARE)));
    return loose;
}

ET_INLINE vmask is_masked(const et_judgement *judgement, block_place at)
{
    if (!judgement->mask.data)
        return mask_first(0);
    char bytes[ET_LANES];
    block_copy_as(&judgement->mask, 1, at, bytes, false);
    return vint_less(vint_splat(0), vint_load_u8(bytes));
}

ET_INLINE size_t count_lanes(vmask mask)
{
    return (size_t)__builtin_popcount(mask_bits(mask));
}

/* `undecided` is among the judged pixels. */
ET_INLINE void count_undecided(tile_pixels *pixels, int k, vmask undecided, vint states)
{
    const check_output *output = &pixels->job->outputs[k];
    pixels->tallies[k].undecided += count_lanes(undecided);
    pixels->widths[k] +=
        vec_select(undecided, vec_clamp(pixels->outcome.widths[k] * output->units, 0, ET_MAX_COUNTED_EXCESS),
                   vec_splat(0));
    const et_image image = output->judgement->states; /* a copy, which the stores cannot alias */
    char bytes[ET_LANES];
    vint_store_u8(bytes, states | bits_where(undecided, ET_PIXEL_UNDECIDED));
    if (image.data)
        block_copy_as(&image, 1, pixels->at, bytes, true);
}

static void judge_output(tile_pixels *pixels, int k, vmask present)
{
    const check_output *output = &pixels->job->outputs[k];
    const et_judgement *judgement = output->judgement;
    const block_outcome *match = &pixels->outcome;
    const vmask masked = mask_and(present, is_masked(judgement, pixels->at));
    const vmask judged = mask_and(present, mask_not(masked)),
                outside = mask_and(judged, has_bit(match->faults, k));
    const vmask undefined = mask_and(mask_and(judged, mask_not(outside)), has_bit(match->undefined, k));
    const vmask undecided = mask_and(mask_and(judged, mask_not(undefined)), has_bit(match->undecided, k));
    const vmask loose = mask_or(undefined, mask_and(judged, is_loose(pixels, k)));
    et_tally *tally = &pixels->tallies[k];
    tally->masked += count_lanes(masked);
    tally->undefined += count_lanes(undefined);
    tally->loose += count_lanes(loose);
    tally->outside += count_lanes(outside);
    if (mask_any(outside))
        count_excess(pixels, output, outside, tally);
    count_undecided(pixels, k, undecided,
                    bits_where(masked, ET_PIXEL_MASKED) | bits_where(undefined, ET_PIXEL_UNDEFINED) |
                        bits_where(loose, ET_PIXEL_LOOSE) | bits_where(outside, ET_PIXEL_OUTSIDE));
}

/* A shortcut: in most blocks every pixel is legal, defined and narrow, so only the undecided ones count. */
ET_INLINE bool block_is_ordinary(const tile_pixels *pixels)
{
    const check_job *job = pixels->job;
    const block_outcome *outcome = &pixels->outcome;
    vfloat widest = outcome->widest[0];
    for (int k = 1; k < job->output_count; k++)
        widest = vec_max(widest, outcome->widest[k]);
    return job->drawn.list.takes_shortcuts && !job->has_mask &&
           mask_all(mask_and(vint_equal(outcome->faults | outcome->undefined, vint_splat(0)),
                             vec_less_equal(widest, vec_splat(ET_VISIBLE_SHARE))));
}

void ET_VARIANT(et_pixels_close)(tile_pixels *pixels)
{
    const check_job *job = pixels->job;
    if (!job->judges) {
        for (int k = 0; k < job->output_count; k++)
            bounds_store(&job->outputs[k], pixels->at, pixels->outcome.ranges);
        return;
    }
    const vmask present = block_within(pixels->at, pixels->wanted);
    const bool is_ordinary = block_is_ordinary(pixels);
    for (int k = 0; k < job->output_count; k++) {
        const vmask undecided = mask_and(present, has_bit(pixels->outcome.undecided, k));
        if (!is_ordinary)
            judge_output(pixels, k, present);
        else if (mask_any(undecided))
            count_undecided(pixels, k, undecided, vint_splat(0));
    }
}

void ET_VARIANT(et_pixels_note_blank)(tile_pixels *pixels)
{
    const check_job *job = pixels->job;
    if (!block_is_ordinary(pixels) || !mask_all(vint_equal(pixels->outcome.undecided, vint_splat(0))))
        return;
    pixels->has_blank = true;
    for (int k = 0; k < job->output_count; k++)
        pixels->blank[k] = block_words(&job->outputs[k].slot->image, pixels->at);
}

bool ET_VARIANT(et_pixels_repeat_blank)(const tile_pixels *pixels, block_place at)
{
    const check_job *job = pixels->job;
    if (!pixels->has_blank)
        return false;
    vint differing = {0};
    for (int k = 0; k < job->output_count; k++) {
        const et_image *image = &job->outputs[k].slot->image;
        const int bytes = et_formats[image->format].bytes;
        const vwords words = block_words_as(image, bytes, at);
        if (job->pass == ET_PASS_GBUFFER)
            prefetch_share(image, bytes, at, 1);
        ET_UNROLL
        for (int i = 0; i < 4; i++)
            differing |= words.word[i] ^ pixels->blank[k].word[i];
    }
    return mask_all(vint_equal(differing, vint_splat(0)));
}

void ET_VARIANT(et_pixels_begin)(tile_pixels *pixels, const check_job *job, et_rect wanted, et_tally *tallies)
{
    _Static_assert(ET_PIXEL_DECIDED == 0, "the states start as zero");
    pixels->job = job;
    pixels->wanted = wanted;
    pixels->tallies = tallies;
    pixels->has_blank = pixels->has_decoded = false;
    pixels->settled_id = 0;
    for (int k = 0; job->judges && k < job->output_count; k++) {
        pixels->widths[k] = vec_splat(0);
        tallies[k].pixels += (size_t)(wanted.x1 - wanted.x0) * (size_t)(wanted.y1 - wanted.y0);
        if (job->outputs[k].judgement->states.data)
            zero_in(&job->outputs[k].judgement->states, wanted);
    }
}

void ET_VARIANT(et_pixels_end)(const tile_pixels *pixels)
{
    for (int k = 0; pixels->job->judges && k < pixels->job->output_count; k++)
        for (int i = 0; i < ET_LANES; i++)
            pixels->tallies[k].width += pixels->widths[k][i];
}
