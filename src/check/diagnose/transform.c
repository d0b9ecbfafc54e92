#include "check/diagnose/transform.h"

#include "base/float_mode.h"
#include "image/texel.h"

#include <math.h>

enum {
    RUN = 64,
    BAND_ROWS = 16,
    REMEMBERED_VALUES = 256
};

/* Storing a bound rounds to the nearest code. These many steps more take in what a render target may do. */
static const double CODE_SLACK = 0.13, FLOAT_SLACK = 0.5;

/* The relative error allowed to a shader's own curve, such as pow(). */
static const double CURVE_ERROR = 1e-5;

typedef struct transform_job {
    const et_transform *transform;
    const et_range_image *from, *to;
} transform_job;

/* The bounds of a run of pixels. */
typedef struct run_range {
    double lower[RUN][4], upper[RUN][4];
} run_range;

/* A curve is slow, and an image of bytes has few values. Each has a place by its nearest byte. */
typedef struct curve_memo {
    bool is_known[REMEMBERED_VALUES];
    double values[REMEMBERED_VALUES], results[REMEMBERED_VALUES];
} curve_memo;

static double apply_curve(const et_transform *transform, curve_memo *memo, double value)
{
    if (!(value >= 0 && value <= 1) || signbit(value))
        return isnan(value) ? value : transform->curve(value);
    const int place = (int)(value * (REMEMBERED_VALUES - 1) + 0.5);
    if (!memo->is_known[place] || memo->values[place] != value) {
        memo->is_known[place] = true;
        memo->values[place] = value;
        memo->results[place] = transform->curve(value);
    }
    return memo->results[place];
}

static void map_run(const et_transform *transform, curve_memo *memo, int x, int y, int count,
                    double (*pixels)[4])
{
    for (int i = 0; transform->curve && i < count; i++)
        for (int c = 0; c < 3; c++)
            pixels[i][c] = apply_curve(transform, memo, pixels[i][c]);
    for (int i = 0; transform->map && i < count; i++)
        transform->map(transform, x + i, y, pixels[i]);
}

static void order_bounds(run_range *run, int count, int channels)
{
    for (int i = 0; i < count; i++)
        for (int c = 0; c < channels; c++)
            if (run->lower[i][c] > run->upper[i][c]) {
                const double greater = run->lower[i][c];
                run->lower[i][c] = run->upper[i][c];
                run->upper[i][c] = greater;
            }
}

static void change_input(const void *shared, et_rect area, __attribute__((unused)) int worker)
{
    ET_FLOAT_MODE_SCOPE(ET_KEEP_DENORMALS);
    const transform_job *job = shared;
    curve_memo memo;
    memset(memo.is_known, 0, sizeof memo.is_known);
    for (int y = area.y0; y < area.y1; y++)
        for (int x = area.x0; x < area.x1; x += RUN) {
            const int count = et_min(RUN, area.x1 - x);
            run_range run;
            et_image_load(&job->from->lower, x, y, count, run.lower[0]);
            map_run(job->transform, &memo, x, y, count, run.lower);
            if (job->to->upper.data != job->to->lower.data) {
                et_image_load(&job->from->upper, x, y, count, run.upper[0]);
                map_run(job->transform, &memo, x, y, count, run.upper);
                order_bounds(&run, count, 4);
                et_image_store(&job->to->upper, x, y, count, run.upper[0]);
            }
            et_image_store(&job->to->lower, x, y, count, run.lower[0]);
        }
}

static void move_input(const void *shared, et_rect area, __attribute__((unused)) int worker)
{
    const transform_job *job = shared;
    const et_image *from = &job->from->lower;
    const size_t bytes = (size_t)et_format_describe(from->format)->bytes;
    for (int y = area.y0; y < area.y1; y++) {
        const char *source = et_image_row(from, et_clamp(y + job->transform->dy, 0, from->height - 1));
        for (int x = area.x0, count; x < area.x1; x += count) {
            const int column = x + job->transform->dx, clamped = et_clamp(column, 0, from->width - 1);
            count = column == clamped ? et_min(area.x1 - x, from->width - column) : 1;
            memcpy((char *)et_image_row(&job->to->lower, y) + (size_t)x * bytes,
                   source + (size_t)clamped * bytes, (size_t)count * bytes);
        }
    }
}

static void run_job(et_context *context, const transform_job *job, const et_regions *regions,
                    double nanoseconds_a_pixel, et_tile_function *function)
{
    const et_pass_call call = {.context = context,
                               .regions = regions ? regions->rects : NULL,
                               .region_count = regions ? regions->count : 0};
    et_for_each_output_tile(
        &call, (et_tiling){et_image_size(&job->to->lower), {ET_MAX_SIDE, BAND_ROWS}, nanoseconds_a_pixel},
        function, job);
}

void et_transform_input(et_context *context, const et_transform *transform, const et_range_image *from,
                        const et_range_image *to, const et_regions *regions)
{
    const bool moves = et_transform_moves(transform);
    run_job(context, &(transform_job){transform, from, to}, regions, moves ? 1 : 10,
            moves ? move_input : change_input);
}

/* Loads the pixels from x on, which may lie beyond the image's sides: those repeat its border. */
static void load_clamped(const et_image *image, int x, int y, int count, double (*pixels)[4])
{
    const int first = et_clamp(x, 0, image->width - 1), end = et_clamp(x + count, first + 1, image->width);
    const int lead = et_clamp(first - x, 0, count - 1);
    et_image_load(image, first, et_clamp(y, 0, image->height - 1), end - first, pixels[lead]);
    for (int i = 0; i < lead; i++)
        memcpy(pixels[i], pixels[lead], sizeof *pixels);
    for (int i = lead + end - first; i < count; i++)
        memcpy(pixels[i], pixels[i - 1], sizeof *pixels);
}

/* One bound of a run of pixels, whose place is (x, y) before the transform flips them. */
static void resample(const et_transform *transform, const et_image *from, int x, int y, int count,
                     double (*pixels)[4])
{
    load_clamped(from, x + transform->dx, y + transform->dy, count, pixels);
    for (int tap = 0; transform->blends && tap < 3; tap++) {
        double next[RUN][4];
        load_clamped(from, x + tap % 2 * transform->dx, y + tap / 2 * transform->dy, count, next);
        const double weight = tap == 2 ? 0.25 : 1;
        for (int i = 0; i < count; i++)
            for (int c = 0; c < 4; c++)
                pixels[i][c] = (pixels[i][c] + next[i][c]) * weight;
    }
    for (int i = 0, mirror = count - 1; transform->flips_columns && i < mirror; i++, mirror--) {
        double first[4];
        memcpy(first, pixels[i], sizeof first);
        memcpy(pixels[i], pixels[mirror], sizeof first);
        memcpy(pixels[mirror], first, sizeof first);
    }
}

/* Moves one end of each changed range outward, by what storing it may add. A filter rounds too, by up to a
 * step. */
static void add_slack(const et_transform *transform, const et_format_info *format, int channel,
                      const bool *is_changed, int count, double direction, double (*ends)[4])
{
    const bool is_float = format->kind == ET_KIND_FLOAT,
               has_one_step = !is_float && format->kind != ET_KIND_SRGB;
    const double steps = (is_float ? FLOAT_SLACK : CODE_SLACK) + transform->blends,
                 share = transform->error + (is_float ? CURVE_ERROR : 0),
                 step = et_texel_step(format, channel, 0);
    for (int i = 0; i < count; i++) {
        const double value = ends[i][channel];
        if (is_changed[i] && isfinite(value))
            ends[i][channel] +=
                direction *
                (steps * (has_one_step ? step : et_texel_step(format, channel, value)) + share * fabs(value));
    }
}

/* Gives a pixel the range in which every value is legal. */
static void make_undefined(const et_format_info *format, run_range *run, int i)
{
    const double most = format->kind == ET_KIND_FLOAT ? (double)NAN
                        : et_holds_integers(format)   ? (double)UINT32_MAX
                                                      : 1;
    for (int c = 0; c < 4; c++) {
        run->lower[i][c] = -most;
        run->upper[i][c] = most;
    }
}

static void change_output_run(const transform_job *job, curve_memo *memo, int x, int y, int count)
{
    const et_transform *transform = job->transform;
    const int width = job->from->lower.width, height = job->from->lower.height;
    const int from_x = transform->flips_columns ? width - x - count : x,
              from_y = transform->flips_rows ? height - 1 - y : y;
    const et_format_info *format = et_format_describe(job->to->lower.format);
    run_range old, new;
    resample(transform, &job->from->lower, from_x, from_y, count, old.lower);
    resample(transform, &job->from->upper, from_x, from_y, count, old.upper);
    memcpy(new.lower, old.lower, (size_t)count * sizeof *new.lower);
    memcpy(new.upper, old.upper, (size_t)count * sizeof *new.upper);
    map_run(transform, memo, x, y, count, new.lower);
    map_run(transform, memo, x, y, count, new.upper);
    order_bounds(&new, count, format->channels);

    /* Even a value that stays as it was may be stored anew. */
    const bool is_requantised = transform->blends || job->from->lower.format != job->to->lower.format;
    for (int c = 0; c < format->channels; c++) {
        bool is_changed[RUN];
        for (int i = 0; i < count; i++)
            is_changed[i] =
                is_requantised || new.lower[i][c] != old.lower[i][c] || new.upper[i][c] != old.upper[i][c];
        add_slack(transform, format, c, is_changed, count, -1, new.lower);
        add_slack(transform, format, c, is_changed, count, 1, new.upper);
    }
    const int far_y = from_y + transform->dy;
    for (int i = 0; i < count; i++) {
        const int far_x = from_x + (transform->flips_columns ? count - 1 - i : i) + transform->dx;
        if (far_x < 0 || far_x >= width || far_y < 0 || far_y >= height ||
            (format->kind != ET_KIND_FLOAT && isnan(new.lower[i][0] + new.lower[i][1] + new.lower[i][2])))
            make_undefined(format, &new, i);
    }
    et_image_store(&job->to->lower, x, y, count, new.lower[0]);
    et_image_store(&job->to->upper, x, y, count, new.upper[0]);
}

static void change_output(const void *shared, et_rect area, __attribute__((unused)) int worker)
{
    ET_FLOAT_MODE_SCOPE(ET_KEEP_DENORMALS);
    curve_memo memo;
    memset(memo.is_known, 0, sizeof memo.is_known);
    for (int y = area.y0; y < area.y1; y++)
        for (int x = area.x0; x < area.x1; x += RUN)
            change_output_run(shared, &memo, x, y, et_min(RUN, area.x1 - x));
}

void et_transform_output(et_context *context, const et_transform *transform, const et_range_image *from,
                         const et_range_image *to, const et_regions *regions)
{
    run_job(context, &(transform_job){transform, from, to}, regions, 20, change_output);
}
