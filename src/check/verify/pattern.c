/* Each pattern proposes a region. Of the regions that hold nearly all the failures, the smallest is named. */
#include "check/verify/pattern.h"

#include "base/fail.h"
#include "base/float_mode.h"
#include "base/rect.h"
#include "check/verify/regions.h"
#include "frame/plan.h"
#include "settings/settings.h"

#include <etalon/settings.h>

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

static const double NEARLY_ALL = 0.95;
static const double DEPTH_STEP = 0.1; /* of the distance: a larger step between neighbours is a silhouette */

enum {
    SILHOUETTE_REACH = 2, /* pixels */
    MAX_LISTED_LINES = 6,
    MEASURED_ROWS = 128,
    BAND_ROWS = 16,
    RUN = 128
};

typedef enum side {
    LEFT,
    RIGHT,
    TOP,
    BOTTOM,
    SIDE_COUNT
} side;

/* What one pixel shows. */
typedef struct surface {
    uint32_t object; /* 0 on the background; 1 for any object if they cannot be told apart */
    float depth;     /* proportional to the distance or to its inverse; 0 if unknown */
} surface;

/* All images here have their top row first, as reports count. */
typedef struct survey {
    et_context *context;
    et_image states, actual;
    int width, height;
    size_t failures;
    size_t *in_column, *in_row; /* failures in each */
    surface *surfaces;          /* NULL if nothing tells where the objects are */
    bool has_ids;
    size_t least_area;
    et_failure_pattern *best;
} survey;

static bool is_nearly_all(size_t part, size_t whole)
{
    return (double)part >= NEARLY_ALL * (double)whole;
}

/* Offers a region of `area` pixels, which holds `inside` of the failures. */
__attribute__((format(printf, 5, 6))) static void propose(survey *frame, const char *name, size_t area,
                                                          size_t inside, const char *format, ...)
{
    if (!is_nearly_all(inside, frame->failures) || area >= frame->least_area)
        return;
    frame->least_area = area;
    et_failure_pattern *best = frame->best;
    best->name = name;
    best->share = (double)inside / (double)frame->failures;
    const int length = inside == frame->failures
                           ? snprintf(best->text, sizeof best->text, "the failures lie ")
                           : snprintf(best->text, sizeof best->text, "%d%% of the failures lie ",
                                      (int)(100 * inside / frame->failures));
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(best->text + length, sizeof best->text - (size_t)length, format, arguments);
    va_end(arguments);
}

static size_t frame_area(const survey *frame)
{
    return (size_t)frame->width * (size_t)frame->height;
}

static size_t failures_among(const uint8_t *states, int x, int end)
{
    const uint64_t ones = UINT64_C(0x0101010101010101);
    size_t count = 0;
    for (uint64_t word; x + 8 <= end; x += 8) {
        memcpy(&word, states + x, sizeof word);
        count += (word / ET_PIXEL_OUTSIDE & ones) * ones >> 56;
    }
    for (; x < end; x++)
        count += (states[x] & ET_PIXEL_OUTSIDE) != 0;
    return count;
}

static size_t failures_in(const survey *frame, et_rect rect)
{
    size_t count = 0;
    for (int y = rect.y0; y < rect.y1 && rect.x0 < rect.x1; y++) {
        const uint8_t *row = et_image_row(&frame->states, y);
        if (!frame->in_row[y])
            continue;
        /* Whichever part of the row is the shorter. */
        count += 2 * (rect.x1 - rect.x0) < frame->width ? failures_among(row, rect.x0, rect.x1)
                                                        : frame->in_row[y] - failures_among(row, 0, rect.x0) -
                                                              failures_among(row, rect.x1, frame->width);
    }
    return count;
}

static size_t rect_area(et_rect rect)
{
    return (size_t)et_max(rect.x1 - rect.x0, 0) * (size_t)et_max(rect.y1 - rect.y0, 0);
}

/* What strips of these widths leave of the frame. */
static et_rect interior(const survey *frame, const int widths[SIDE_COUNT])
{
    return (et_rect){widths[LEFT], widths[TOP], frame->width - widths[RIGHT], frame->height - widths[BOTTOM]};
}

/* Narrows each strip, in turn, as far as that leaves out no failure. A strip that holds none of its own goes.
 */
static void tighten_strips(const survey *frame, int widths[SIDE_COUNT])
{
    for (side at = 0; at < SIDE_COUNT; at++)
        for (; widths[at] > 0; widths[at]--) {
            const et_rect in = interior(frame, widths);
            const et_rect lines[SIDE_COUNT] = {{in.x0 - 1, in.y0, in.x0, in.y1},
                                               {in.x1, in.y0, in.x1 + 1, in.y1},
                                               {in.x0, in.y0 - 1, in.x1, in.y0},
                                               {in.x0, in.y1, in.x1, in.y1 + 1}};
            if (failures_in(frame, lines[at]))
                break;
        }
}

/* Such as "right and bottom". Returns how many sides it names. */
static int name_sides(const int widths[SIDE_COUNT], char *text, size_t size)
{
    static const char *const names[SIDE_COUNT] = {"left", "right", "top", "bottom"};
    int count = 0, length = 0;
    for (side at = 0; at < SIDE_COUNT; at++)
        count += widths[at] > 0;
    for (int at = 0, named = 0; at < SIDE_COUNT; at++)
        if (widths[at] > 0) {
            named++;
            const char *separator = named == 1 ? "" : named == count ? " and " : ", ";
            length += snprintf(text + length, size - (size_t)length, "%s%s", separator, names[at]);
        }
    return count;
}

static void propose_border(survey *frame)
{
    for (int reach = 1; reach <= et_max(et_min(frame->width, frame->height) / 6, 1); reach += 1 + reach / 8) {
        int widths[SIDE_COUNT] = {reach, reach, reach, reach};
        const size_t inside = frame->failures - failures_in(frame, interior(frame, widths));
        if (!is_nearly_all(inside, frame->failures))
            continue;
        tighten_strips(frame, widths);
        char sides[32];
        const int count = name_sides(widths, sides, sizeof sides);
        propose(frame, "border", frame_area(frame) - rect_area(interior(frame, widths)), inside,
                "on the border, within %d pixel%s of the %s edge%s", reach, reach > 1 ? "s" : "", sides,
                count > 1 ? "s" : "");
        return;
    }
}

bool et_holds_only(const et_image *image, et_rect rect, const void *pixel)
{
    const size_t bytes = (size_t)et_format_describe(image->format)->bytes,
                 rest = (size_t)(rect.x1 - rect.x0 - 1) * bytes;
    for (int y = rect.y0; y < rect.y1 && rect.x0 < rect.x1; y++) {
        const char *first = (const char *)et_image_row(image, y) + (size_t)rect.x0 * bytes;
        /* A constant size needs no call, and each further pixel is held against the one before it. */
        if ((bytes == 4 ? memcmp(first, pixel, 4) : memcmp(first, pixel, bytes)) != 0 ||
            (rest && memcmp(first, first + bytes, rest) != 0))
            return false;
    }
    return true;
}

/* A draw or a dispatch that is too small leaves whole rows or columns at one or two sides as they were
 * cleared.
 */
static void propose_unwritten_strip(survey *frame, int x, int y)
{
    const int width = frame->width, height = frame->height;
    const void *cleared = (const char *)et_image_row(&frame->actual, y) +
                          (ptrdiff_t)x * et_format_describe(frame->actual.format)->bytes;
    int widths[SIDE_COUNT] = {0};
    for (side at = 0; at < SIDE_COUNT; at++)
        for (int *n = &widths[at]; *n < (at < TOP ? width : height); ++*n) {
            const et_rect lines[SIDE_COUNT] = {{*n, 0, *n + 1, height},
                                               {width - *n - 1, 0, width - *n, height},
                                               {0, *n, width, *n + 1},
                                               {0, height - *n - 1, width, height - *n}};
            if (!et_holds_only(&frame->actual, lines[at], cleared))
                break;
        }
    if (widths[LEFT] == width)
        return;
    const int unwritten[SIDE_COUNT] = {widths[LEFT], widths[RIGHT], widths[TOP], widths[BOTTOM]};
    const size_t inside = frame->failures - failures_in(frame, interior(frame, widths));
    tighten_strips(frame, widths);
    /* What is missing from a cut picture reaches up to the cut. Otherwise the strip is merely empty. */
    for (side at = 0; at < SIDE_COUNT; at++)
        if (widths[at] && widths[at] != unwritten[at])
            return;
    char sides[32];
    const int count = name_sides(widths, sides, sizeof sides);
    if (count == 0 || (widths[LEFT] && widths[RIGHT]) || (widths[TOP] && widths[BOTTOM]))
        return;
    const et_rect written = interior(frame, widths);
    /* It says more than a border or a line does, so it wins over any that lies in it. */
    propose(frame, "unwritten-strip", (size_t)et_min(width, height) / 2, inside,
            "in %s at the %s that hold%s one value, as if never written; the rest is %dx%d pixels",
            count > 1 ? "strips" : "a strip", sides, count > 1 ? "" : "s", written.x1 - written.x0,
            written.y1 - written.y0);
}

/* The span that is left when the few outermost failures are dropped from each end. */
static void span_of(const size_t *counts, int length, size_t dropped, int *first, int *end)
{
    size_t seen = 0;
    for (*first = 0; (seen += counts[*first]) <= dropped;)
        ++*first;
    seen = 0;
    for (*end = length; (seen += counts[*end - 1]) <= dropped;)
        --*end;
}

/* Proposes a corner if the failures reach into one. Returns the rectangle that holds nearly all of them. */
static et_rect propose_corner(survey *frame)
{
    const size_t dropped = (size_t)((1 - NEARLY_ALL) / 4 * (double)frame->failures);
    et_rect box, whole;
    span_of(frame->in_column, frame->width, dropped, &box.x0, &box.x1);
    span_of(frame->in_row, frame->height, dropped, &box.y0, &box.y1);
    span_of(frame->in_column, frame->width, 0, &whole.x0, &whole.x1);
    span_of(frame->in_row, frame->height, 0, &whole.y0, &whole.y1);
    if (rect_area(whole) <= 2 * rect_area(box))
        box = whole;
    const bool is_right = box.x0 > frame->width - box.x1, is_bottom = box.y0 > frame->height - box.y1;
    const et_rect corner = {is_right ? box.x0 : 0, is_bottom ? box.y0 : 0, is_right ? frame->width : box.x1,
                            is_bottom ? frame->height : box.y1};
    const int across = corner.x1 - corner.x0, down = corner.y1 - corner.y0;
    if (2 * across <= frame->width && 2 * down <= frame->height && rect_area(corner) <= 2 * rect_area(box))
        propose(frame, "corner", rect_area(corner), failures_in(frame, corner),
                "in the %s %s corner, within %dx%d pixels", is_bottom ? "bottom" : "top",
                is_right ? "right" : "left", across, down);
    return box;
}

/* A line counts if it fails far more often than the lines beside it, or beside a pair of lines. */
static bool stands_out(const size_t *counts, int length, int line, int line_pixels)
{
    const size_t count = counts[line];
    bool before = line == 0, after = line == length - 1;
    for (int step = 1; step <= 2; step++) {
        before |= line >= step && 8 * counts[line - step] < count;
        after |= line + step < length && 8 * counts[line + step] < count;
    }
    return before && after && count >= 4 && 16 * count >= (size_t)line_pixels;
}

static void propose_lines(survey *frame, const char *name, const size_t *counts, int length, int line_pixels)
{
    char list[MAX_LISTED_LINES * sizeof "2147483647, " + sizeof "..."] = "";
    int lines = 0, first = 0, last = 0, period = 0, written = 0;
    size_t inside = 0;
    for (int line = 0; line < length; line++) {
        if (!stands_out(counts, length, line, line_pixels))
            continue;
        first = lines++ ? first : line;
        last = line;
        period = et_common_divisor(period, line - first);
        inside += counts[line];
        if (lines <= MAX_LISTED_LINES + 1)
            written += snprintf(list + written, sizeof list - (size_t)written,
                                lines > MAX_LISTED_LINES ? ", ..."
                                : lines > 1              ? ", %d"
                                                         : "%d",
                                line);
    }
    const size_t area = (size_t)lines * (size_t)line_pixels;
    if (lines <= 2 && (first < 2 || first >= length - 2) && (last < 2 || last >= length - 2))
        return; /* that is the border */
    if (lines >= 3 && period > 1 && (last - first) / period < 2 * lines)
        propose(frame, name, area, inside, "on whole %s that are %d apart: %s", name, period, list);
    else
        propose(frame, name, area, inside, "on whole %s alone: %s", name, list);
}

static bool is_step(surface a, surface b)
{
    return a.object != b.object ||
           fabs((double)(a.depth - b.depth)) > DEPTH_STEP * (double)fminf(fabsf(a.depth), fabsf(b.depth));
}

static bool is_near_silhouette(const survey *frame, int x, int y)
{
    const surface *at = &frame->surfaces[(size_t)y * (size_t)frame->width + (size_t)x];
    for (int dy = -et_min(y, SILHOUETTE_REACH); dy <= et_min(frame->height - 1 - y, SILHOUETTE_REACH); dy++)
        for (int dx = -et_min(x, SILHOUETTE_REACH); dx <= et_min(frame->width - 1 - x, SILHOUETTE_REACH);
             dx++)
            if (is_step(*at, at[(ptrdiff_t)dy * frame->width + dx]))
                return true;
    return false;
}

/* The object that has most of the failures, if one has (the majority vote of Boyer and Moore). */
static uint32_t likeliest_object(const survey *frame)
{
    uint32_t leader = 0;
    size_t lead = 0;
    for (int y = 0; y < frame->height; y++)
        ET_EACH_FAILURE (x, et_image_row(&frame->states, y), 0, frame->in_row[y] ? frame->width : 0) {
            const uint32_t object = frame->surfaces[(size_t)y * (size_t)frame->width + (size_t)x].object;
            leader = lead ? leader : object;
            lead = object == leader ? lead + 1 : lead - 1;
        }
    return leader;
}

/* Most failures are not at silhouettes, which a few of them show. */
static void propose_silhouettes(survey *frame, size_t surfaces)
{
    size_t elsewhere = 0, area = 0;
    for (int y = 0; y < frame->height; y++) {
        ET_EACH_FAILURE (x, et_image_row(&frame->states, y), 0, frame->in_row[y] ? frame->width : 0)
            elsewhere += !is_near_silhouette(frame, x, y);
        if (!is_nearly_all(frame->failures - elsewhere, frame->failures))
            return;
    }
    const int step = 1 + frame->height / MEASURED_ROWS;
    for (int y = step / 2; y < frame->height; y += step)
        for (int x = 0; x < frame->width; x++)
            area += is_near_silhouette(frame, x, y) ? (size_t)step : 0;
    const size_t inside = frame->failures - elsewhere;
    if (2 * area <= frame_area(frame) && !is_nearly_all(inside, surfaces + 1))
        propose(frame, "silhouettes", area, inside,
                "at silhouettes, within %d pixels of an object's edge or a step in depth", SILHOUETTE_REACH);
}

static void propose_surfaces(survey *frame)
{
    struct {
        size_t area, inside;
    } background = {0}, object = {0};
    const uint32_t id = frame->has_ids ? likeliest_object(frame) : 0;
    const surface *at = frame->surfaces;
    for (int y = 0; y < frame->height; y++) {
        const uint8_t *states = et_image_row(&frame->states, y);
        for (int x = 0; x < frame->width; x++, at++) {
            const bool fails = states[x] & ET_PIXEL_OUTSIDE;
            background.area += at->object == 0;
            background.inside += (at->object == 0) & fails;
            object.area += at->object == id;
            object.inside += (at->object == id) & fails;
        }
    }
    const size_t surfaces = frame_area(frame) - background.area;
    /* A background that fails all over is the whole story, even where it is a strip or a corner. */
    const bool all_over = is_nearly_all(background.inside, background.area);
    if (surfaces)
        propose(frame, "background", all_over ? 0 : background.area, background.inside, "on the background%s",
                all_over ? ", all over it" : "");
    propose_silhouettes(frame, surfaces);
    if (frame->has_ids && id && !is_nearly_all(object.area, surfaces))
        propose(frame, "one-object", object.area, object.inside, "on one object, whose id is %u",
                (unsigned)id);
    if (background.area)
        propose(frame, "objects", frame_area(frame) - 1, frame->failures - background.inside,
                "on the objects, and not on the background");
}

/* A buffer that tells of surfaces. It may be of another size than the one that failed. */
typedef struct surface_source {
    const survey *frame;
    et_buffer buffer;
    et_image image;
    bool is_linear;
    double far;
} surface_source;

static void read_surface(const surface_source *source, const double texel[4], surface *at)
{
    if (source->buffer == ET_BUFFER_ID)
        at->object = (uint32_t)texel[0];
    else if (source->buffer == ET_BUFFER_POSITION)
        *at = (surface){texel[2] != 0, (float)texel[2]};
    else if (source->buffer == ET_BUFFER_DEPTH && source->is_linear)
        *at = (surface){texel[0] != 0 && texel[0] < source->far, (float)texel[0]};
    else if (source->buffer == ET_BUFFER_DEPTH)
        *at = (surface){texel[0] != source->far, (float)(texel[0] - source->far)};
    else
        at->object = texel[et_format_describe(source->image.format)->channels == 4 ? 3 : 0] > 0;
}

static void read_band(const void *shared, et_rect band, __attribute__((unused)) int worker)
{
    ET_FLOAT_MODE_SCOPE(ET_KEEP_DENORMALS);
    const surface_source source = *(const surface_source *)shared;
    const et_image *image = &source.image;
    const int width = source.frame->width, height = source.frame->height;
    surface *at = source.frame->surfaces + (size_t)band.y0 * (size_t)width;
    double run[RUN][4];
    for (int y = band.y0; y < band.y1; y++)
        for (int x = 0, first = -RUN; x < width; x++, at++) {
            const int column =
                image->width == width ? x : (int)((2 * (int64_t)x + 1) * image->width / (2 * (int64_t)width));
            if (column >= first + RUN) {
                first = column;
                et_image_load(image, first,
                              (int)((2 * (int64_t)y + 1) * image->height / (2 * (int64_t)height)),
                              et_min(RUN, image->width - first), run[0]);
            }
            read_surface(&source, run[column - first], at);
        }
}

/* Adds what one buffer says of each pixel. */
static void read_surfaces(survey *frame, const et_settings *settings, const et_camera *camera,
                          et_buffer buffer, const et_image *image)
{
    const surface_source source = {frame, buffer, et_image_top_first(settings, image),
                                   settings->depth.encoding == ET_DEPTH_LINEAR, (double)camera->far_depth};
    et_for_each_tile(frame->context, (et_tiling){{frame->width, frame->height}, {ET_MAX_SIDE, BAND_ROWS}, 4},
                     read_band, &source);
}

static et_status map_surfaces(survey *frame, const et_settings *settings, const et_images *images,
                              et_error *error)
{
    const et_buffer source = images->of[ET_BUFFER_POSITION].data ? ET_BUFFER_POSITION
                             : images->of[ET_BUFFER_DEPTH].data  ? ET_BUFFER_DEPTH
                             : images->of[ET_BUFFER_ID].data     ? ET_BUFFER_ID
                                                                 : ET_BUFFER_SILHOUETTE;
    if (!images->of[source].data)
        return ET_OK;
    et_camera camera;
    ET_TRY(et_camera_resolve(settings, (et_size){frame->width, frame->height}, &camera, error));
    frame->surfaces = calloc(frame_area(frame), sizeof *frame->surfaces);
    if (!frame->surfaces)
        return ET_OUT_OF_MEMORY(error);
    read_surfaces(frame, settings, &camera, source, &images->of[source]);
    frame->has_ids = images->of[ET_BUFFER_ID].data != NULL;
    if (frame->has_ids && source != ET_BUFFER_ID)
        read_surfaces(frame, settings, &camera, ET_BUFFER_ID, &images->of[ET_BUFFER_ID]);
    return ET_OK;
}

/* The scene is better evidence than a supplied G-buffer, which may be the very buffer that failed. */
static et_status map_scene(survey *frame, const et_inputs *inputs, et_error *error)
{
    et_settings settings = et_settings_borrow(inputs->settings);
    et_plan plan;
    ET_TRY(et_plan_make(inputs, 0, 0, &plan, error));
    settings.size = plan.size;
    /* A draw may give these names to anything. */
    ET_EACH_BUFFER (buffer, settings.graph.read | settings.graph.written)
        settings.formats[buffer] = ET_FORMAT_NONE;
    ET_TRY(et_settings_set_draws(&settings, NULL, 0, error));
    et_frame *drawn = NULL;
    et_status status = et_frame_create(frame->context, &drawn, error);
    if (status == ET_OK)
        status = et_frame_render(drawn, &(et_inputs){.settings = &settings, .scene = inputs->scene},
                                 ET_BIT(ET_BUFFER_DEPTH) | ET_BIT(ET_BUFFER_ID), error);
    if (status == ET_OK) {
        et_images images = {0};
        images.of[ET_BUFFER_DEPTH] = *et_frame_image(drawn, ET_BUFFER_DEPTH);
        images.of[ET_BUFFER_ID] = *et_frame_image(drawn, ET_BUFFER_ID);
        status = map_surfaces(frame, &settings, &images, error);
    }
    et_frame_destroy(drawn);
    et_settings_release(&settings);
    return status;
}

static void propose_all(survey *frame)
{
    for (int y = 0; y < frame->height; y++) {
        const uint8_t *row = et_image_row(&frame->states, y);
        frame->in_row[y] = failures_among(row, 0, frame->width);
        for (int x = 0, end = frame->in_row[y] ? frame->width : 0; x < end; x++)
            frame->in_column[x] += (row[x] & ET_PIXEL_OUTSIDE) != 0;
    }
    propose(frame, "everywhere", frame_area(frame), frame->failures, "%s the frame",
            is_nearly_all(frame->failures, frame_area(frame)) ? "everywhere in" : "scattered over");
    const et_rect box = propose_corner(frame);
    for (int corner = 0; corner < 4; corner++)
        propose_unwritten_strip(frame, corner & 1 ? frame->width - 1 : 0, corner & 2 ? frame->height - 1 : 0);
    propose_border(frame);
    propose_lines(frame, "rows", frame->in_row, frame->height, frame->width);
    propose_lines(frame, "columns", frame->in_column, frame->width, frame->height);
    if (frame->surfaces)
        propose_surfaces(frame);
    /* Any failures have a box, so it must be much the smallest region to be the one that is named. */
    if (rect_area(box) == 1)
        propose(frame, "patch", 1, failures_in(frame, box), "at one pixel, %d,%d", box.x0, box.y0);
    else if (frame->least_area >= frame_area(frame) - 1)
        propose(frame, "patch", 4 * rect_area(box), failures_in(frame, box), "in a patch from %d,%d to %d,%d",
                box.x0, box.y0, box.x1 - 1, box.y1 - 1);
}

et_status et_locate_failures(et_context *context, const et_inputs *inputs, const et_buffer_result *result,
                             et_failure_pattern *where, et_error *error)
{
    const int width = result->states.width, height = result->states.height;
    size_t *counts = calloc((size_t)width + (size_t)height, sizeof *counts);
    if (!counts)
        return ET_OUT_OF_MEMORY(error);
    survey frame = {.context = context,
                    .states = et_image_top_first(inputs->settings, &result->states),
                    .actual = et_image_top_first(inputs->settings, &result->actual),
                    .width = width,
                    .height = height,
                    .failures = result->outside,
                    .in_column = counts,
                    .in_row = counts + width,
                    .least_area = SIZE_MAX,
                    .best = where};
    et_images surfaces = inputs->supplied;
    ET_EACH_BUFFER (buffer, inputs->settings->graph.written)
        surfaces.of[buffer] = (et_image){0};
    const bool needs_ids = inputs->scene && !surfaces.of[ET_BUFFER_ID].data;
    const et_status status = result->from_scene || needs_ids
                                 ? map_scene(&frame, inputs, error)
                                 : map_surfaces(&frame, inputs->settings, &surfaces, error);
    if (status == ET_OK)
        propose_all(&frame);
    free(frame.surfaces);
    free(counts);
    return status;
}
