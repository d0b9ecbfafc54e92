/* Guesses that are transforms of an image: of the output, or of what the shader read. */
#include "check/diagnose/search.h"

#include "base/fail.h"
#include "check/verify/pattern.h"
#include "image/texel.h"

#include <math.h>
#include <stdio.h>

enum {
    MAX_SHIFT = 2,
    RUN = 64,
    /* Of zeros round an input. Noise of up to this side keeps its place. */
    BORDER = 16
};

static const int DIRECTIONS[][2] = {{1, 0}, {-1, 0}, {0, 1}, {0, -1}, {1, 1}, {-1, -1}, {1, -1}, {-1, 1}};

static const char *name_of(const et_search *search, et_buffer buffer)
{
    return et_buffer_name(&search->base.settings, buffer);
}

static et_image view_of(const et_image *image, int x, int y, et_size size)
{
    return (et_image){(char *)et_image_row(image, y) +
                          (ptrdiff_t)x * et_format_describe(image->format)->bytes,
                      size.width, size.height, image->stride, image->format};
}

static double saturate(double value)
{
    return fmin(fmax(value, 0), 1);
}

static double encode_srgb(double value)
{
    return et_linear_to_srgb(saturate(value));
}

static double decode_srgb(double value)
{
    return et_srgb_to_linear(saturate(value));
}

static double encode_gamma(double value)
{
    return pow(fmax(value, 0), 1 / 2.2);
}

static double decode_gamma(double value)
{
    return pow(fmax(value, 0), 2.2);
}

static double invert(double value)
{
    return 1 - value;
}

static double negate(double value)
{
    return 0 - value;
}

static double square(double value)
{
    return value * fabs(value);
}

static double root(double value)
{
    return sqrt(fmax(value, 0));
}

static double nearest_half(double value)
{
    return et_half_to_float(et_float_to_half((float)value, ET_HALF_NEAREST));
}

static double truncated_half(double value)
{
    return et_half_to_float(et_float_to_half((float)value, ET_HALF_TOWARD_ZERO));
}

#define PIXEL_MAP(name)                                                                                      \
    static void name(__attribute__((unused)) const et_transform *transform, __attribute__((unused)) int x,   \
                     __attribute__((unused)) int y, double rgba[4])

PIXEL_MAP(swap_red_and_blue)
{
    const double red = rgba[0];
    rgba[0] = rgba[2];
    rgba[2] = red;
}

PIXEL_MAP(take_alpha)
{
    rgba[0] = rgba[3];
}

PIXEL_MAP(negate_y)
{
    rgba[1] = 0 - rgba[1];
}

PIXEL_MAP(negate_z)
{
    rgba[2] = 0 - rgba[2];
}

static double length_of(const double rgba[4])
{
    return sqrt(rgba[0] * rgba[0] + rgba[1] * rgba[1] + rgba[2] * rgba[2]);
}

PIXEL_MAP(make_unit)
{
    const double length = length_of(rgba);
    for (int c = 0; c < 3 && length > 0; c++)
        rgba[c] /= length;
}

/* Gives a unit vector the length of the image's. */
PIXEL_MAP(take_length)
{
    double stored[4];
    et_image_load(&transform->image, x, y, 1, stored);
    for (int c = 0; c < 3; c++)
        rgba[c] *= length_of(stored);
}

/* numbers: a factor, and then an offset. */
PIXEL_MAP(map_linearly)
{
    for (int c = 0; c < 3; c++)
        rgba[c] = rgba[c] * transform->numbers[0] + transform->numbers[1];
}

PIXEL_MAP(fill_beyond_area)
{
    if (x >= transform->area.x1 || y >= transform->area.y1)
        memcpy(rgba, transform->numbers, sizeof transform->numbers);
}

/* image: depth; or positions, if the background is NaN. */
static bool is_background(const et_transform *transform, const double texel[4])
{
    return isnan(transform->background) ? length_of(texel) == 0 : texel[0] == transform->background;
}

PIXEL_MAP(fill_background)
{
    double texel[4];
    et_image_load(&transform->image, x, y, 1, texel);
    if (is_background(transform, texel))
        memcpy(rgba, transform->numbers, sizeof transform->numbers);
}

/* Starts a guess that changes the values of the output. Only one buffer can have failed so. */
static et_transform *guess_values(et_search *search, et_mistake mistake, int cost, bool is_unrounded)
{
    et_guess *guess = et_guess_start(search, mistake, cost);
    const et_format_info *format = et_format_describe(search->first.actual.of[search->buffer].format);
    guess->is_refused |= guess->output.map || guess->output.curve ||
                         search->failed != ET_BIT(search->buffer) || (is_unrounded && format->bits[0] == 32);
    guess->maps_unrounded = is_unrounded;
    return &guess->output;
}

/* Starts a guess that moves the pixels of the output. `names` gets those of the failed buffers. */
static et_transform *guess_place(et_search *search, et_mistake mistake, int cost,
                                 char names[ET_BUFFER_NAMES_BYTES])
{
    et_guess *guess = et_guess_start(search, mistake, cost);
    guess->is_refused |= et_transform_moves(&guess->output);
    et_buffer_set_names(&search->base.settings, search->failed, names);
    return &guess->output;
}

/* What the base takes the shader to have read. */
static et_range_image input_of(const et_search *search, et_buffer buffer)
{
    const et_bounds *seen = &search->base.seen, *carried = &search->given->bounds;
    const et_image supplied = search->given->inputs.supplied.of[buffer];
    if (seen->lower.of[buffer].data)
        return (et_range_image){seen->lower.of[buffer], seen->upper.of[buffer]};
    return supplied.data ? (et_range_image){supplied, supplied}
                         : (et_range_image){carried->lower.of[buffer], carried->upper.of[buffer]};
}

void et_guess_input(et_search *search, et_buffer buffer, const et_transform *transform)
{
    const et_range_image from = input_of(search, buffer);
    if (!from.lower.data || et_search_is_over(search)) {
        search->guess.is_refused = true;
        return;
    }
    const et_size size = et_image_size(&from.lower);
    const bool keeps_codes = !transform->curve && (!transform->map || transform->map == swap_red_and_blue);
    const et_format format =
        keeps_codes ? from.lower.format
                    : et_format_find(ET_KIND_FLOAT, 32, et_format_describe(from.lower.format)->channels);
    et_range_image to = {et_pool_image(search, &search->fresh, size, format), {0}};
    to.upper =
        from.lower.data == from.upper.data ? to.lower : et_pool_image(search, &search->fresh, size, format);
    et_changed_input *changed = et_guess_memory(search, sizeof *changed);
    if (!changed)
        return;
    *changed = (et_changed_input){search->guess.changed, buffer, *transform, from, to, false};
    search->guess.changed = changed;
    search->guess.seen.lower.of[buffer] = to.lower;
    search->guess.seen.upper.of[buffer] = to.upper;
}

static bool is_constant(const et_image *image, int channels, double value[4])
{
    et_image_load(image, 0, 0, 1, value);
    const size_t bytes = (size_t)et_format_describe(image->format)->bytes;
    for (int y = 0; y < image->height; y++) {
        if (et_holds_only(image, (et_rect){0, y, image->width, y + 1}, image->data))
            continue;
        for (int x = 0; x < image->width; x++) {
            double other[4];
            if (memcmp((const char *)et_image_row(image, y) + (size_t)x * bytes, image->data, bytes) == 0)
                continue;
            et_image_load(image, x, y, 1, other);
            if (memcmp((const char *)other, (const char *)value, (size_t)channels * sizeof *other) != 0)
                return false;
        }
    }
    return true;
}

static void try_zero_input(et_search *search, et_buffer source)
{
    const et_image *supplied = &search->given->inputs.supplied.of[source];
    et_guess *guess = et_guess_start(search, ET_MISTAKE_ZERO_INPUT, ET_COST_ALTERATION);
    const et_image zeros = et_pool_zeros(search, &search->fresh, et_image_size(supplied), supplied->format);
    if (!zeros.data)
        return;
    guess->seen.lower.of[source] = guess->seen.upper.of[source] = zeros;
    et_guess_say(search, "the shader reads 0 from %s at every pixel, as from a texture that is not bound",
                 name_of(search, source));
    et_guess_transform(search, "fill %s with zeros", name_of(search, source));
    et_guess_try(search);
}

void et_try_constant(et_search *search)
{
    double value[4];
    if (is_constant(&search->first.actual.of[search->buffer], search->results[search->buffer].channels,
                    value)) {
        et_transform *output = guess_values(search, ET_MISTAKE_CONSTANT, ET_COST_CONVENTION, false);
        output->map = fill_beyond_area;
        memcpy(output->numbers, value, sizeof value);
        et_guess_say(search, "%s is the same at every pixel, so it shows nothing of the pass's inputs",
                     name_of(search, search->buffer));
        et_guess_transform(search, "fill the image with its first pixel, which starts with %g", value[0]);
        et_guess_try(search);
    }
    ET_EACH_BUFFER (source, search->sources)
        try_zero_input(search, source);
}

static void try_flipping(et_search *search, et_buffer_set sources, bool with_output)
{
    et_guess *guess = et_guess_start(search, ET_MISTAKE_FLIPPED_ROWS, ET_COST_CONVENTION);
    ET_EACH_BUFFER (source, sources) {
        const et_range_image input = input_of(search, source);
        guess->seen.lower.of[source] = et_image_flipped(&input.lower);
        guess->seen.upper.of[source] = et_image_flipped(&input.upper);
    }
    guess->is_refused |= with_output && et_transform_moves(&guess->output);
    guess->output.flips_rows |= with_output;
    const et_buffer_set all = sources | (with_output ? search->failed : 0);
    char names[ET_BUFFER_NAMES_BYTES];
    et_buffer_set_names(&search->base.settings, all, names);
    et_guess_say(search, "the rows of %.100s are flipped", names);
    et_guess_transform(search, "flip %.80s upside down, or declare the other row order with file.%.20s.rows",
                       names, all & (all - 1) ? "BUFFER" : names);
    et_guess_try(search);
}

void et_try_flips(et_search *search)
{
    const et_buffer_set sources = search->sources;
    try_flipping(search, 0, true);
    ET_EACH_BUFFER (source, sources)
        try_flipping(search, ET_BIT(source), false);
    if (sources & (sources - 1))
        try_flipping(search, sources, false);
    if (sources)
        try_flipping(search, sources, true);

    char names[ET_BUFFER_NAMES_BYTES];
    guess_place(search, ET_MISTAKE_FLIPPED_COLUMNS, ET_COST_CONVENTION, names)->flips_columns = true;
    et_guess_say(search, "the columns of %.100s are flipped, from left to right", names);
    et_guess_transform(search, "flip the expected image's columns");
    et_guess_try(search);
}

/* `group` is zero where no usual one gives that size. */
static void try_written(et_search *search, et_size written, et_size group)
{
    const et_size size = search->size;
    if (!written.width || !written.height || et_same_size(written, size))
        return;
    et_transform *output = guess_values(search, ET_MISTAKE_UNWRITTEN_STRIP,
                                        group.width ? ET_COST_CONVENTION : ET_COST_ALTERATION, false);
    output->map = fill_beyond_area;
    output->area = (et_rect){0, 0, written.width, written.height};
    et_image_load(&search->first.actual.of[search->buffer], size.width - 1, size.height - 1, 1,
                  output->numbers);
    const char *last_rows = search->base.settings.origin == ET_ORIGIN_BOTTOM_LEFT ? "top" : "bottom";
    const bool at_right = written.width < size.width, at_end = written.height < size.height;
    char how[ET_MAX_TEXT_BYTES] = "or a viewport that is too small";
    if (group.width)
        (void)snprintf(how, sizeof how, "of %dx%d groups whose count is rounded down", group.width,
                       group.height);
    et_guess_say(search,
                 "only %dx%d of the %dx%d pixels are written, as by a dispatch %s: the %s%s%s %s old value",
                 written.width, written.height, size.width, size.height, how, at_right ? "right" : "",
                 at_right && at_end ? " and " : "", at_end ? last_rows : "",
                 at_right && at_end ? "strips keep their" : "strip keeps its");
    et_guess_transform(search, "fill the rest of the expected image with its last pixel");
    et_guess_try(search);
}

static void try_unwritten_strips(et_search *search)
{
    static const et_size groups[] = {{8, 8}, {16, 16}, {32, 32}, {4, 4}, {16, 8}, {8, 4}, {32, 8}, {64, 1}};
    const et_size size = search->size;
    for (const et_size *group = groups; group < groups + ET_COUNT_OF(groups); group++)
        try_written(
            search,
            (et_size){size.width / group->width * group->width, size.height / group->height * group->height},
            *group);
    const et_image *actual = &search->first.actual.of[search->buffer];
    const void *last = view_of(actual, size.width - 1, size.height - 1, size).data;
    et_size written = size;
    while (written.width &&
           et_holds_only(actual, (et_rect){written.width - 1, 0, written.width, size.height}, last))
        written.width--;
    while (written.height &&
           et_holds_only(actual, (et_rect){0, written.height - 1, size.width, written.height}, last))
        written.height--;
    try_written(search, written, (et_size){0});
}

/* Finds the first pixel of an area that shows no surface. */
static bool find_background(et_search *search, const et_transform *fill, et_rect area, int *x, int *y)
{
    for (*y = area.y0; *y < area.y1; ++*y)
        for (int first = area.x0; first < area.x1; first += RUN) {
            const int count = et_min(RUN, area.x1 - first);
            double texels[RUN][4];
            et_image_load(&fill->image, first, *y, count, texels[0]);
            search->work += ET_WORK_TO_CONVERT * count / 2.0;
            for (*x = first; *x < first + count; ++*x)
                if (is_background(fill, texels[*x - first]))
                    return true;
        }
    return false;
}

static void try_other_background(et_search *search)
{
    const et_images *supplied = &search->given->inputs.supplied;
    const bool by_depth = !supplied->of[ET_BUFFER_POSITION].data || search->buffer == ET_BUFFER_POSITION;
    et_transform *output = guess_values(search, ET_MISTAKE_BACKGROUND, ET_COST_CONVENTION, false);
    output->map = fill_background;
    output->image = supplied->of[by_depth ? ET_BUFFER_DEPTH : ET_BUFFER_POSITION];
    output->background = by_depth ? (double)search->camera.far_depth : (double)NAN;
    if (search->guess.is_refused || !output->image.data ||
        !et_same_size(et_image_size(&output->image), search->size))
        return;
    int x, y;
    bool is_probed = false;
    for (int i = 0; i < search->sample.probe_count && !is_probed; i++)
        is_probed = find_background(search, output, search->sample.runs[i], &x, &y);
    if (!is_probed || !find_background(search, output, image_rect(&output->image), &x, &y))
        return;
    et_image_load(&search->first.actual.of[search->buffer], x, y, 1, output->numbers);
    et_guess_say(search, "the background of %s holds another value, as when it is left as it was cleared",
                 name_of(search, search->buffer));
    et_guess_transform(search, "fill the expected image's background with that value, which starts with %g",
                       output->numbers[0]);
    et_guess_try(search);
}

void et_try_unwritten_pixels(et_search *search)
{
    try_unwritten_strips(search);
    try_other_background(search);
}

static void try_moved_output(et_search *search, int dx, int dy, bool blends)
{
    char names[ET_BUFFER_NAMES_BYTES];
    et_transform *output = guess_place(search, blends ? ET_MISTAKE_HALF_TEXEL_SHIFT : ET_MISTAKE_SHIFT,
                                       ET_COST_ALTERATION, names);
    output->dx = dx;
    output->dy = dy;
    output->blends = blends;
    if (blends) {
        et_guess_say(search, "%.60s has a half-texel shift, of %g,%g in the shader's coordinates", names,
                     dx / 2.0, dy / 2.0);
        et_guess_transform(search, "resample the expected image there with a linear filter");
    } else {
        et_guess_say(search,
                     "%.60s has a shift: pixel x,y holds the value of x%+d,y%+d, in the shader's coordinates",
                     names, dx, dy);
        et_guess_transform(search, "move the expected image so; what enters at the border is not judged");
    }
    et_guess_try(search);
}

/* A pass that draws the scene is shifted by its projection. */
static void try_output_shifts(et_search *search)
{
    for (int dy = -MAX_SHIFT; dy <= MAX_SHIFT; dy++)
        for (int dx = -MAX_SHIFT; dx <= MAX_SHIFT; dx++)
            if (dx || dy)
                try_moved_output(search, dx, dy, false);
    for (size_t i = 0; i < ET_COUNT_OF(DIRECTIONS); i++)
        try_moved_output(search, DIRECTIONS[i][0], DIRECTIONS[i][1], true);
    /* A loop over taps that starts from 0 moves a blur by its radius. */
    const et_settings *settings = &search->base.settings;
    const int radius = search->pass == ET_PASS_BLUR      ? settings->blur.radius
                       : search->pass == ET_PASS_AO_BLUR ? settings->ao_blur.size / 2
                                                         : 0;
    for (size_t i = 0; i < ET_COUNT_OF(DIRECTIONS) && radius > MAX_SHIFT; i++)
        try_moved_output(search, radius * DIRECTIONS[i][0], radius * DIRECTIONS[i][1], false);
}

void et_try_output_images(et_search *search)
{
    static const struct {
        double (*curve)(double value);
        et_mistake mistake;
        const char *text, *transform;
    } curves[] = {
        {encode_srgb, ET_MISTAKE_SRGB, "is sRGB-encoded", "apply the sRGB curve to the expected values"},
        {decode_srgb, ET_MISTAKE_SRGB, "is sRGB-decoded",
         "apply the inverse sRGB curve to the expected values"},
        {encode_gamma, ET_MISTAKE_SRGB, "is gamma-encoded, much as by sRGB",
         "raise the expected values to 1 / 2.2"},
        {decode_gamma, ET_MISTAKE_SRGB, "is gamma-decoded, much as from sRGB",
         "raise the expected values to 2.2"},
        {invert, ET_MISTAKE_INVERTED, "is inverted", "subtract the expected values from 1"},
        {negate, ET_MISTAKE_NEGATED, "has the opposite sign", "negate the expected values"},
        {square, ET_MISTAKE_SQUARED, "is squared, as when a square root is missing",
         "square the expected values"},
        {root, ET_MISTAKE_ROOT, "has a square root too many", "take the root of the expected values"},
    };
    const char *name = name_of(search, search->buffer);
    for (size_t i = 0; i < 2 * ET_COUNT_OF(curves); i++) {
        guess_values(search, curves[i / 2].mistake, ET_COST_ALTERATION, i % 2)->curve = curves[i / 2].curve;
        et_guess_say(search, "%s %s", name, curves[i / 2].text);
        et_guess_transform(search, "%s", curves[i / 2].transform);
        et_guess_try(search);
    }
    if (search->results[search->buffer].channels >= 3) {
        guess_values(search, ET_MISTAKE_SWAPPED_CHANNELS, ET_COST_CONVENTION, false)->map = swap_red_and_blue;
        et_guess_say(search, "red and blue are exchanged in %s", name);
        et_guess_transform(search, "exchange them, or declare file.%s.channels=B,G,R,A", name);
        et_guess_try(search);
    }
    /* Each pixel's length is free, so any single factor that fits is the better answer. */
    if (search->buffer == ET_BUFFER_NORMAL && search->base.settings.normal.encoding == ET_NORMAL_SIGNED) {
        et_transform *output = guess_values(search, ET_MISTAKE_NOT_NORMALISED, 3 * ET_COST_ALTERATION, false);
        output->map = take_length;
        output->image = search->first.actual.of[ET_BUFFER_NORMAL];
        output->error = et_texel_step(et_format_describe(output->image.format), 0, 1);
        et_guess_say(search, "the normals point the right way, but are not normalised");
        et_guess_transform(search, "give each expected normal the length of the supplied one");
        et_guess_try(search);
    }
    if (!et_search_draws(search))
        try_output_shifts(search);
}

typedef enum linear_kind {
    SCALED,
    SCALED_FROM_ONE,
    OFFSET
} linear_kind;

typedef struct linear_guess {
    linear_kind kind;
    bool is_unrounded;
} linear_guess;

static void guess_linear_map(et_search *search, const et_unknowns *unknowns, const float *values)
{
    const linear_guess *how = unknowns->data;
    const double number = values[0];
    et_transform *output = guess_values(search, how->kind == OFFSET ? ET_MISTAKE_OFFSET : ET_MISTAKE_SCALE,
                                        ET_COST_ALTERATION, how->is_unrounded);
    et_guess_fitted(search, values[0]);
    output->map = map_linearly;
    output->numbers[0] = how->kind == OFFSET ? 1 : number;
    output->numbers[1] = how->kind == OFFSET ? number : how->kind == SCALED_FROM_ONE ? 1 - number : 0;
    const char *name = name_of(search, search->buffer);
    if (how->kind != OFFSET) {
        search->guess.is_refused |= number <= 0;
        et_guess_say(search, "%s%s is scaled by %g", how->kind == SCALED ? "" : "1 - ", name, number);
        et_guess_transform(search, "scale the expected values%s",
                           how->kind == SCALED ? "" : "' distance from 1");
        return;
    }
    const et_format_info *format = et_format_describe(search->first.actual.of[search->buffer].format);
    const bool is_truncated =
        format->kind == ET_KIND_UNORM && number < 0 && -number < 0.75 * et_texel_step(format, 0, 0);
    et_guess_say(search, "%s is off by %g everywhere%s", name, number,
                 is_truncated ? ", as when codes are truncated and not rounded" : "");
    et_guess_transform(search, "add that to the expected values");
}

void et_try_output_numbers(et_search *search)
{
    for (int is_unrounded = 1; is_unrounded >= 0; is_unrounded--)
        for (linear_kind kind = SCALED; kind <= OFFSET; kind++)
            et_try_unknowns(search, &(et_unknowns){.guess = guess_linear_map,
                                                   .data = &(linear_guess){kind, is_unrounded},
                                                   .count = 1,
                                                   .start = {kind == OFFSET ? 0 : 1},
                                                   .leeway = kind == OFFSET ? 2 : 0});
}

/* The inputs that a change makes sense for. */
typedef enum input_class {
    COLOURS = 1, /* three normalised channels or more */
    FRACTIONS = 2,
    VECTORS = 4,
    FLOATS = 8,  /* of 32 bits */
    WIDENED = 16 /* one channel that matters, of four */
} input_class;

static unsigned classes_of(const et_search *search, et_buffer buffer)
{
    const et_image *image = &search->given->inputs.supplied.of[buffer];
    const et_format_info *format = et_format_describe(image->format);
    const int meant = et_judged_channels(&search->base.settings, buffer, image);
    if (format->kind == ET_KIND_UINT)
        return 0;
    const unsigned kind = buffer == ET_BUFFER_NORMAL     ? VECTORS
                          : buffer == ET_BUFFER_POSITION ? 0
                          : meant >= 3                   ? COLOURS
                                                         : FRACTIONS;
    return kind | (format->bits[0] == 32 ? FLOATS : 0) | (meant == 1 && format->channels == 4 ? WIDENED : 0);
}

static void try_input_values(et_search *search, et_buffer source)
{
    static const struct {
        input_class applies;
        et_mistake mistake;
        et_transform transform;
        const char *text;
    } changes[] = {
        {COLOURS, ET_MISTAKE_SWAPPED_CHANNELS, {.map = swap_red_and_blue}, "with red and blue exchanged"},
        {COLOURS, ET_MISTAKE_SRGB, {.curve = decode_gamma}, "raised to 2.2, much as from sRGB"},
        {COLOURS, ET_MISTAKE_SRGB, {.curve = encode_srgb}, "through the sRGB curve"},
        {FRACTIONS, ET_MISTAKE_INVERTED, {.curve = invert}, "inverted, as 1 less its value"},
        {WIDENED, ET_MISTAKE_WRONG_CHANNEL, {.map = take_alpha}, "from its fourth channel, alpha"},
        {VECTORS, ET_MISTAKE_NOT_NORMALISED, {.map = make_unit}, "normalised, which the supplied one is not"},
        {VECTORS, ET_MISTAKE_NEGATED, {.curve = negate}, "with the opposite sign"},
        {VECTORS, ET_MISTAKE_NEGATED, {.map = negate_y}, "with y negated"},
        {VECTORS, ET_MISTAKE_NEGATED, {.map = negate_z}, "with z negated"},
        {VECTORS,
         ET_MISTAKE_SCALE,
         {.map = map_linearly, .numbers = {0.5, 0.5}},
         "packed as n / 2 + 1 / 2, and does not decode it"},
        {FLOATS, ET_MISTAKE_HALF_PRECISION, {.curve = nearest_half}, "in half precision"},
        {FLOATS,
         ET_MISTAKE_HALF_PRECISION,
         {.curve = truncated_half},
         "in half precision, rounded toward zero"},
    };
    for (size_t i = 0; i < ET_COUNT_OF(changes); i++) {
        if (!(changes[i].applies & classes_of(search, source)))
            continue;
        et_guess_start(search, changes[i].mistake, ET_COST_ALTERATION);
        et_guess_input(search, source, &changes[i].transform);
        et_guess_say(search, "the shader reads %s %s", name_of(search, source), changes[i].text);
        et_guess_transform(search, "change the supplied %s so", name_of(search, source));
        et_guess_try(search);
    }
}

/* Copies an image into a larger one, at (x, y). */
static void paste(const et_image *from, const et_image *into, int x, int y)
{
    const size_t bytes = (size_t)et_format_describe(from->format)->bytes;
    for (int row = 0; row < from->height; row++)
        memcpy((char *)et_image_row(into, y + row) + (size_t)x * bytes, et_image_row(from, row),
               (size_t)from->width * bytes);
}

/* Each shift is a view of one copy, whose border of one pixel repeats the image's. */
static void try_input_shifts(et_search *search, et_buffer source)
{
    const et_image input = input_of(search, source).lower;
    const et_size size = et_image_size(&input);
    const et_image framed =
        et_pool_image(search, &search->kept, (et_size){size.width + 2, size.height + 2}, input.format);
    et_changed_input *copy = et_pool_allocate(search, &search->kept, sizeof *copy);
    if (!copy)
        return;
    *copy = (et_changed_input){search->base.changed, source,           {.dx = -1, .dy = -1},
                               {input, input},       {framed, framed}, false};
    for (size_t i = 0; i < ET_COUNT_OF(DIRECTIONS); i++) {
        const int dx = DIRECTIONS[i][0], dy = DIRECTIONS[i][1];
        et_guess *guess = et_guess_start(search, ET_MISTAKE_SHIFT, ET_COST_ALTERATION);
        guess->changed = copy;
        guess->seen.lower.of[source] = guess->seen.upper.of[source] = view_of(&framed, 1 + dx, 1 + dy, size);
        et_guess_say(search, "%s is read with a shift of %d,%d pixels, in the shader's coordinates",
                     name_of(search, source), dx, dy);
        et_guess_transform(search, "move %s by %d,%d, repeating its border", name_of(search, source), -dx,
                           -dy);
        et_guess_try(search);
    }
}

void et_try_input_images(et_search *search)
{
    ET_EACH_BUFFER (source, et_search_draws(search) ? 0 : search->sources)
        try_input_shifts(search, source);
    ET_EACH_BUFFER (source, search->sources)
        try_input_values(search, source);
}

et_status et_call_enlarge(et_search *search, et_trial *trial, et_pass_call *call, int margin, et_size size)
{
    ET_EACH_BUFFER (buffer, trial->ranges.plan.reads[search->pass]) {
        et_slot *slot = &call->buffers[buffer];
        const bool is_known = slot->image.data == slot->upper.data;
        if (!et_same_size(et_image_size(&slot->image), search->size))
            return ET_ERROR_UNSUPPORTED;
        for (int i = 0; i < 2 - is_known; i++) {
            et_image *bound = i ? &slot->upper : &slot->image;
            const et_image larger = et_pool_zeros(search, &trial->memory, size, bound->format);
            if (!larger.data)
                return ET_ERROR_MEMORY;
            paste(bound, &larger, margin, margin);
            *bound = larger;
        }
        if (is_known)
            slot->upper = slot->image;
    }
    call->size = size;
    search->work += 4.0 * ET_WORK_TO_COPY * size.width * size.height;
    return ET_OK;
}

/* Runs the pass on a larger frame, in which zeros surround each input. */
static et_status bound_with_zero_border(et_search *search, et_trial *trial, const et_regions *regions)
{
    const et_size inner = search->size, outer = {inner.width + 2 * BORDER, inner.height + 2 * BORDER};
    et_pass_call call;
    ET_TRY(et_ranges_call(&trial->ranges, search->pass, &call, NULL));
    ET_TRY(et_call_enlarge(search, trial, &call, BORDER, outer));
    et_projection_remap(&call.camera.projection, 0, (double)inner.width / outer.width, 0);
    et_projection_remap(&call.camera.projection, 1, (double)inner.height / outer.height, 0);

    et_rect moved[ET_MAX_SAMPLE_RUNS];
    const bool is_sample = regions && regions->count <= ET_MAX_SAMPLE_RUNS;
    for (int i = 0; is_sample && i < regions->count; i++) {
        const et_rect rect = regions->rects[i];
        moved[i] = (et_rect){rect.x0 + BORDER, rect.y0 + BORDER, rect.x1 + BORDER, rect.y1 + BORDER};
    }
    const et_buffer buffer = search->buffer;
    ET_TRY(et_trial_call(search, trial, search->pass, &call, buffer, trial->bounds.lower.of[buffer].format,
                         is_sample ? &(et_regions){moved, regions->count, outer} : NULL));
    trial->bounds.lower.of[buffer] = view_of(&call.buffers[buffer].image, BORDER, BORDER, inner);
    trial->bounds.upper.of[buffer] = view_of(&call.buffers[buffer].upper, BORDER, BORDER, inner);
    return ET_OK;
}

static bool probe_reads_beyond_edge(const et_search *search)
{
    const et_pass_info *info = et_pass_describe(search->pass);
    const int reach =
        (info->footprint ? info->footprint(&search->base.settings) : 0) + 2; /* a LINEAR sampler */
    bool reads = et_transform_moves(&search->base.output);
    for (int i = 0; i < search->sample.probe_count; i++) {
        const et_rect read = rect_expanded(search->sample.runs[i], reach);
        reads |= read.x0 < 0 || read.y0 < 0 || read.x1 > search->size.width || read.y1 > search->size.height;
    }
    return reads;
}

void et_try_zero_border(et_search *search)
{
    if (et_search_draws(search) || search->pass >= ET_PASS_FIRST_DRAW ||
        !et_same_size(search->size, search->given->plan.size) || !probe_reads_beyond_edge(search))
        return;
    et_guess_start(search, ET_MISTAKE_ZERO_BORDER, ET_COST_CONVENTION);
    et_guess_bound_by(search, bound_with_zero_border, 0);
    et_guess_say(search, "reads beyond the edge give 0, as from a border colour or a load out of bounds");
    et_guess_transform(search, "surround each input with zeros, and crop the result");
    et_guess_try(search);
}
