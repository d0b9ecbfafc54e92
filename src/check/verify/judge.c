#include "check/verify/judge.h"

#include "check/geometry/geometry.h"
#include "check/verify/judge_fast.h"

#include <assert.h>

enum {
    BAND_ROWS = 16
};

/* An effect is a small part of a colour, so it is loose where it widens the range by this smaller share. */
static const float VAGUE_SHARE = 1.0f / 64;

/* A range wider than this share is no evidence, however far it lies from a wrong answer. */
static const float USELESS_SHARE = 1.0f / 4;

/* No distance or position in pixels is larger, so floats beyond it all mean the same: none. */
static const float FAR_AWAY = 2 * ET_MAX_SIDE;

typedef struct scan_job {
    et_judging judging;
    et_image mask, wrong_upper; /* each may be absent */
    float unit;
    bool or_infinite;
    const et_regions *regions;
    et_tally *tallies; /* one a task, so that their sum does not depend on the threads */
} scan_job;

ET_DECLARE_VARIANTS(et_task_function, et_judge_task);
ET_DECLARE_VARIANTS(et_task_function, et_wrong_answer_task);
ET_DECLARE_VARIANTS(et_task_function, et_non_number_task);

static et_rect task_area(const scan_job *job, int task)
{
    const et_image *image = &job->judging.actual;
    return job->regions
               ? job->regions->rects[task]
               : (et_rect){0, task * BAND_ROWS, image->width, et_min((task + 1) * BAND_ROWS, image->height)};
}

ET_INLINE vwords words_at(const et_image *image, const et_format_info *format, lane_place at)
{
    return words_load(pixel_address(image, at.x, at.y, format->bytes), format->bytes, at.count);
}

ET_INLINE bool holds_labels(const et_format_info *format)
{
    return format->kind == ET_KIND_UINT && format->channels == 1 && format->bits[0] == 32;
}

/* A channel as a number that orders its codes and tells them apart. A label is two halves,
 * since a float cannot hold 32 bits. */
ET_INLINE vfloat channel_rank(const et_format_info *format, int channel, const vwords *words)
{
    if (holds_labels(format))
        return vec_from_int(words->word[0] >> 16 * channel & 0xffff);
    if (format->kind == ET_KIND_FLOAT || et_holds_integers(format))
        return channel_decode(format, channel, words, ET_UNORM_MESA);
    const int bits = format->bits[channel], spare = 32 - bits;
    const vuint top = (vuint)words->word[format->offset[channel] / 32]
                      << (spare - format->offset[channel] % 32);
    if (format->kind == ET_KIND_SNORM)
        return vec_from_int(vint_max((vint)top >> spare, vint_splat(1 - (1 << (bits - 1)))));
    return vec_from_int((vint)(top >> spare));
}

/* Whether only the stored words put the values in order: neighbours may share a rank, and a label has two. */
ET_INLINE bool outruns_ranks(const et_format_info *format)
{
    return et_holds_integers(format) && format->bits[0] == 32;
}

ET_INLINE vmask word_less(const et_format_info *format, int channel, const vwords *a, const vwords *b)
{
    const vint bias = vint_splat(format->kind == ET_KIND_UINT ? INT32_MIN : 0);
    const int word = holds_labels(format) ? 0 : channel;
    return vint_less(a->word[word] ^ bias, b->word[word] ^ bias);
}

ET_INLINE bool has_codes(const et_format_info *format)
{
    return format->kind != ET_KIND_FLOAT && !et_holds_integers(format);
}

ET_INLINE float span_of_codes(const et_format_info *format, int channel)
{
    return (float)((1 << format->bits[channel]) - 1 - (format->kind == ET_KIND_SNORM));
}

ET_INLINE int ranked_channels(const et_format_info *format, int channels)
{
    return holds_labels(format) ? 2 : et_min(channels, format->channels);
}

ET_INLINE vmask spans_every_value(const et_format_info *format, int channel, vfloat lower, vfloat upper)
{
    if (holds_labels(format))
        return vec_equal(upper - lower, vec_splat(channel == 1 ? 0xffff : NAN));
    if (et_holds_integers(format))
        return vec_equal(upper - lower, vec_splat((float)(UINT32_MAX >> (32 - format->bits[channel]))));
    return has_codes(format) ? vec_equal(upper - lower, vec_splat(span_of_codes(format, channel)))
                             : mask_not(vec_less_equal(lower, upper));
}

/* What ET_VISIBLE_SHARE is a share of. */
ET_INLINE vfloat full_scale(const et_format_info *format, int channel, float unit, vfloat lower, vfloat upper)
{
    return has_codes(format) ? vec_splat(span_of_codes(format, channel))
                             : vec_max(vec_max(lower, -upper), vec_splat(unit));
}

ET_INLINE vmask is_loose(const et_format_info *format, int channel, float unit, vfloat lower, vfloat upper)
{
    const vfloat scale = full_scale(format, channel, unit, lower, upper);
    const vmask is_wide = vec_less(scale * ET_VISIBLE_SHARE, upper - lower);
    return has_codes(format) ? is_wide : mask_and(is_wide, vec_less(scale, vec_splat(FAR_AWAY)));
}

ET_INLINE size_t count_lanes(vmask mask)
{
    return (size_t)__builtin_popcount(mask_bits(mask));
}

ET_INLINE vint bytes_at(const et_image *image, lane_place at)
{
    return words_at(image, &et_formats[ET_FORMAT_R8], at).word[0];
}

ET_NOINLINE void note_excess(et_tally *tally, lane_place at, int channel, vfloat excess, unsigned lanes)
{
    for (; lanes; lanes &= lanes - 1) {
        const int i = __builtin_ctz(lanes);
        const float amount = excess[i] >= 0 ? excess[i] : INFINITY;
        tally->excess += (double)(amount < ET_MAX_COUNTED_EXCESS ? amount : ET_MAX_COUNTED_EXCESS);
        et_tally_keep_worse(tally, &(et_outlier){.x = at.x + i, .y = at.y, .channel = channel},
                            (double)amount);
    }
}

typedef struct pixel_masks {
    vmask judged, several, undefined, loose, outside;
} pixel_masks;

ET_INLINE vint state_where(vmask mask, int state)
{
    return vint_select(mask, vint_splat(state), vint_splat(0));
}

ET_INLINE void count_states(const et_judging *judging, lane_place at, pixel_masks is, et_tally *tally)
{
    const vmask loose = mask_or(is.loose, is.undefined);
    tally->undefined += count_lanes(mask_and(is.judged, is.undefined));
    tally->undecided += count_lanes(mask_and(is.judged, mask_and(is.several, mask_not(is.undefined))));
    tally->loose += count_lanes(mask_and(is.judged, loose));
    tally->outside += count_lanes(is.outside);
    if (!judging->states.data)
        return;
    const vint state = vint_select(is.undefined, vint_splat(ET_PIXEL_UNDEFINED),
                                   state_where(is.several, ET_PIXEL_UNDECIDED)) |
                       state_where(loose, ET_PIXEL_LOOSE) | state_where(is.outside, ET_PIXEL_OUTSIDE);
    words_store(pixel_address(&judging->states, at.x, at.y, 1), 1, at.count,
                (vwords){{vint_select(is.judged, state, vint_splat(ET_PIXEL_MASKED))}});
}

/* With a constant format this compiles to that format's few instructions. */
ET_INLINE void judge_area(const scan_job *job, const et_format_info *format, et_rect area, et_tally *result)
{
    const et_judging judging = job->judging;
    const et_image mask = job->mask;
    const float unit = job->unit;
    const bool is_exact = judging.lower.data == judging.upper.data;
    const int channels = ranked_channels(format, judging.channels);
    const vmask never = mask_first(0);
    et_tally tally = {.pixels = (size_t)(area.x1 - area.x0) * (size_t)(area.y1 - area.y0)};
    vfloat widths = vec_splat(0);
    const bool skips = skips_decided(format) && !mask.data;
    ET_EACH_PLACE (at, area) {
        const int next = skips ? end_of_decided(&judging, format, at, area.x1) : at.x;
        if (next > at.x) {
            if (judging.states.data)
                memset(pixel_address(&judging.states, at.x, at.y, 1), ET_PIXEL_DECIDED,
                       (size_t)(next - at.x));
            at.x = next - ET_LANES;
            continue;
        }
        const vwords actual = words_at(&judging.actual, format, at);
        const vwords lower = words_at(&judging.lower, format, at);
        const vwords upper = words_at(&judging.upper, format, at);
        pixel_masks is = {mask_first(at.count), never, never, never, never};
        if (mask.data) {
            is.judged = mask_and(is.judged, vint_equal(bytes_at(&mask, at), vint_splat(0)));
            tally.masked += (size_t)at.count - count_lanes(is.judged);
        }
        ET_UNROLL
        for (int c = 0; c < 4; c++) {
            if (c >= channels)
                break;
            const vfloat value = channel_rank(format, c, &actual), low = channel_rank(format, c, &lower),
                         high = channel_rank(format, c, &upper);
            const vmask any = spans_every_value(format, c, low, high);
            vmask inside = mask_and(vec_less_equal(low, value), vec_less_equal(value, high));
            vfloat excess = vec_max(low - value, value - high);
            if (outruns_ranks(format)) {
                inside = mask_not(
                    mask_or(word_less(format, c, &actual, &lower), word_less(format, c, &upper, &actual)));
                excess = vec_max(excess, vec_splat(1));
                is.several = mask_or(is.several, word_less(format, c, &lower, &upper));
            }
            const vmask excused = is_exact ? mask_and(any, mask_not(vec_is_number(value))) : any;
            const vmask outside = mask_and(is.judged, mask_not(mask_or(inside, excused)));
            if (mask_any(outside))
                note_excess(&tally, at, c, excess, mask_bits(outside));
            is.several = mask_or(is.several, vec_less(low, high));
            is.undefined = mask_or(is.undefined, is_exact ? never : any);
            is.loose = mask_or(is.loose, is_loose(format, c, unit, low, high));
            is.outside = mask_or(is.outside, outside);
            widths += vec_select(is.judged, vec_clamp(high - low, 0, ET_MAX_COUNTED_EXCESS), vec_splat(0));
        }
        count_states(&judging, at, is, &tally);
    }
    for (int i = 0; i < ET_LANES; i++)
        tally.width += (double)widths[i];
    *result = tally;
}

void ET_VARIANT(et_judge_task)(void *shared, int task, __attribute__((unused)) int worker)
{
    const scan_job *job = shared;
    const et_rect area = task_area(job, task);
    switch (ET_LANES >= 8 ? job->judging.actual.format : ET_FORMAT_NONE) {
#define CASE(format)                                                                                         \
    case format:                                                                                             \
        judge_area(job, &et_formats[format], area, &job->tallies[task]);                                     \
        break;
        CASE(ET_FORMAT_R8)
        CASE(ET_FORMAT_RGBA8)
        CASE(ET_FORMAT_R32F)
        CASE(ET_FORMAT_RG32F)
#undef CASE
    default:
        judge_area(job, &et_formats[job->judging.actual.format], area, &job->tallies[task]);
    }
}

void ET_VARIANT(et_wrong_answer_task)(void *shared, int task, __attribute__((unused)) int worker)
{
    const scan_job *job = shared;
    const et_judging *judging = &job->judging;
    const et_format_info *format = &et_formats[judging->actual.format];
    const bool is_range = judging->actual.data != job->wrong_upper.data,
               skips = !is_range && skips_decided(format);
    const et_rect area = task_area(job, task);
    et_tally tally = {0};
    ET_EACH_PLACE (at, area) {
        const int next = skips ? end_of_silent(judging, format, at, area.x1) : at.x;
        if (next > at.x) {
            at.x = next - ET_LANES;
            continue;
        }
        const vwords lower = words_at(&judging->lower, format, at),
                     upper = words_at(&judging->upper, format, at);
        const vwords wrong_lower = words_at(&judging->actual, format, at),
                     wrong_upper = words_at(&job->wrong_upper, format, at);
        vfloat gap = vec_splat(0), widening = gap;
        vmask differs = mask_first(0);
        for (int c = 0; c < ranked_channels(format, judging->channels); c++) {
            const vfloat low = channel_rank(format, c, &lower), high = channel_rank(format, c, &upper);
            const vfloat wrong_low = channel_rank(format, c, &wrong_lower),
                         wrong_high = channel_rank(format, c, &wrong_upper);
            const vfloat scale = full_scale(format, c, 1, low, high);
            differs = mask_or(differs, mask_or(vec_less(high, wrong_low), vec_less(wrong_high, low)));
            gap = vec_max(vec_max(wrong_low - high, low - wrong_high) / scale, gap);
            widening = vec_max((high - low - (wrong_high - wrong_low)) / scale, widening);
        }
        const vint state = bytes_at(&judging->states, at);
        const vmask masked = vint_equal(state, vint_splat(ET_PIXEL_MASKED));
        const vmask undefined = vint_equal(state & ET_PIXEL_KIND, vint_splat(ET_PIXEL_UNDEFINED));
        const vmask judged = mask_and(mask_first(at.count), mask_not(masked));
        const vmask is_wide = is_range ? vec_less(vec_splat(VAGUE_SHARE), widening)
                                       : vint_less(vint_splat(0), state & ET_PIXEL_LOOSE);
        const vmask is_told_apart = vec_less(widening, vec_min(gap * 0.5f, vec_splat(USELESS_SHARE)));
        const vmask vague = mask_and(is_wide, mask_not(mask_and(is_told_apart, mask_not(undefined))));
        tally.outside += count_lanes(mask_and(judged, mask_and(differs, mask_not(vague))));
        tally.loose += count_lanes(mask_and(judged, vague));
        tally.masked += count_lanes(mask_and(masked, differs));
    }
    job->tallies[task] = tally;
}

void ET_VARIANT(et_non_number_task)(void *shared, int task, __attribute__((unused)) int worker)
{
    const scan_job *job = shared;
    const vfloat largest = vec_splat(job->or_infinite ? FLT_MAX : INFINITY);
    const et_rect area = task_area(job, task);
    et_tally tally = {0};
    ET_EACH_PLACE (at, area) {
        const vpixel pixel =
            pixels_load(&job->judging.actual, ET_FORMAT_RGBA16F, at.x, at.y, at.count, ET_UNORM_MESA);
        unsigned bad = 0;
        ET_UNROLL
        for (int c = 0; c < 4; c++)
            if (c < job->judging.channels)
                bad |= mask_bits(mask_not(vec_less_equal(vec_abs(pixel.channel[c]), largest)));
        if (bad) {
            tally.outside += (size_t)__builtin_popcount(bad);
            note_excess(&tally, at, 0, vec_splat(1), bad);
        }
    }
    job->tallies[task] = tally;
}

#if ET_FIRST_VARIANT

static et_status scan(et_context *context, const char *name, et_task_function *function, scan_job *job,
                      et_tally *tally, et_error *error)
{
    const et_image *image = &job->judging.actual;
    const int tasks = job->regions ? job->regions->count : et_divide_up(image->height, BAND_ROWS);
    et_context_begin_pass(context, name);
    job->tallies = et_scratch(context, (size_t)tasks * sizeof *job->tallies);
    if (!job->tallies)
        return ET_OUT_OF_MEMORY(error);
    double pixels = 0;
    for (int task = 0; task < tasks; task++) {
        const et_rect area = task_area(job, task);
        pixels += (double)(area.x1 - area.x0) * (area.y1 - area.y0);
    }
    et_parallel(context, tasks, (job->wrong_upper.data ? 2 : 0.3) * pixels, function, job);
    *tally = (et_tally){0};
    for (int task = 0; task < tasks; task++)
        et_tally_add(tally, &job->tallies[task]);
    return ET_OK;
}

static et_status judge(et_context *context, scan_job *job, et_tally *tally, et_error *error)
{
    static et_task_function *const variants[ET_ISA_COUNT] = ET_EXACT_VARIANTS(et_judge_task);
    const et_judging *judging = &job->judging;
    assert(judging->actual.format == judging->lower.format &&
           judging->actual.format == judging->upper.format);
    ET_TRY(scan(context, "judging", variants[et_context_isa(context)], job, tally, error));
    if (!tally->outside)
        return ET_OK;
    et_outlier *worst = &tally->worst;
    double value[4], lower[4], upper[4];
    et_image_load(&judging->actual, worst->x, worst->y, 1, value);
    et_image_load(&judging->lower, worst->x, worst->y, 1, lower);
    et_image_load(&judging->upper, worst->x, worst->y, 1, upper);
    const int channel = et_min(worst->channel, judging->channels - 1); /* an integer is ranked as two */
    *worst = (et_outlier){worst->x, worst->y, channel, value[channel], lower[channel], upper[channel]};
    return ET_OK;
}

et_status et_judge(et_context *context, const et_judging *judging, const et_regions *regions, et_tally *tally,
                   et_error *error)
{
    return judge(context, &(scan_job){.judging = *judging, .unit = 1, .regions = regions}, tally, error);
}

bool et_is_judged_from_scene(const et_settings *settings, et_pass pass)
{
    return et_pass_describe(pass)->draws_scene && settings->verify.allow != ET_ALLOW_EXACT;
}

static et_status judge_from_scene(const et_ranges *ranges, et_pass pass, const et_regions *regions,
                                  et_judgement *judgements, et_error *error)
{
    et_pass_call call;
    ET_TRY(et_ranges_call(ranges, pass, &call, error));
    const et_image *actual = ranges->inputs.supplied.of;
    ET_EACH_BUFFER (buffer, et_pass_outputs(ranges->inputs.settings, pass))
        if (judgements[buffer].channels)
            call.buffers[buffer] = et_ranges_slot(call.settings, actual[buffer], actual[buffer]);
    call.regions = regions ? regions->rects : NULL;
    call.region_count = regions ? regions->count : 0;
    return et_geometry_judge(pass, &call, judgements, error);
}

et_status et_judge_pass(const et_ranges *ranges, et_pass pass, const et_regions *regions,
                        et_judgement judgements[ET_BUFFER_CAPACITY], et_error *error)
{
    if (et_is_judged_from_scene(ranges->inputs.settings, pass))
        return judge_from_scene(ranges, pass, regions, judgements, error);
    return et_judge_bounded(ranges, pass, regions, judgements, error);
}

et_status et_judge_bounded(const et_ranges *ranges, et_pass pass, const et_regions *regions,
                           et_judgement judgements[ET_BUFFER_CAPACITY], et_error *error)
{
    /* The flood's outputs count pixels, and one pixel is what shows. */
    const float unit = pass == ET_PASS_FLOOD ? 1 / ET_VISIBLE_SHARE : 1;
    ET_EACH_BUFFER (buffer, et_pass_outputs(ranges->inputs.settings, pass)) {
        et_judgement *judgement = &judgements[buffer];
        scan_job job = {.judging = {ranges->inputs.supplied.of[buffer], ranges->bounds.lower.of[buffer],
                                    ranges->bounds.upper.of[buffer], judgement->states, judgement->channels},
                        .mask = judgement->mask,
                        .unit = unit,
                        .regions = regions};
        if (judgement->channels)
            ET_TRY(judge(ranges->context, &job, &judgement->tally, error));
    }
    return ET_OK;
}

et_status et_judge_wrong_answer(et_context *context, const et_judging *judging, const et_image *wrong_upper,
                                const et_regions *regions, et_tally *tally, et_error *error)
{
    static et_task_function *const variants[ET_ISA_COUNT] = ET_EXACT_VARIANTS(et_wrong_answer_task);
    scan_job job = {.judging = *judging, .wrong_upper = *wrong_upper, .regions = regions};
    return scan(context, "judging", variants[et_context_isa(context)], &job, tally, error);
}

et_status et_count_non_numbers(et_context *context, const et_image *image, int channels, bool or_infinite,
                               et_tally *tally, et_error *error)
{
    static et_task_function *const variants[ET_ISA_COUNT] = ET_EXACT_VARIANTS(et_non_number_task);
    scan_job job = {.judging = {.actual = *image, .channels = channels}, .or_infinite = or_infinite};
    return scan(context, "inspecting", variants[et_context_isa(context)], &job, tally, error);
}

#endif
