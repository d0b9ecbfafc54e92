/* OpenEXR files, read and written through that library's C core. */
#include "io/image/codec.h"

#include "base/fail.h"
#include "base/float_mode.h"
#include "base/memory.h"
#include "base/rect.h"
#include "image/texel.h"

#include <libdeflate.h>
#include <openexr.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* Which of a file's channels make the image. */
typedef struct channel_choice {
    int count;
    int entries[4]; /* places in the list of channels */
    et_format format;
} channel_choice;

enum {
    DIFFERENCE_BIAS = 128
};

static void stay_quiet(exr_const_context_t context, exr_result_t code, const char *message)
{
    (void)context;
    (void)code;
    (void)message;
}

/* Without this the library prints its errors. */
static exr_context_initializer_t quiet_initializer(void *user)
{
    exr_context_initializer_t initializer = EXR_DEFAULT_CONTEXT_INITIALIZER;
    initializer.error_handler_fn = stay_quiet;
    initializer.user_data = user;
    return initializer;
}

static et_status status_of(exr_result_t result, et_error *error)
{
    if (result == EXR_ERR_SUCCESS)
        return ET_OK;
    if (result == EXR_ERR_OUT_OF_MEMORY)
        return ET_OUT_OF_MEMORY(error);
    return ET_FAIL(error, ET_ERROR_CONTENT, "the EXR is truncated or broken (%s)",
                   exr_get_error_code_as_string(result));
}

/* ZIP compresses the even bytes of a chunk and then the odd ones, each as its difference from the one before.
 * The library does so on zlib, at a fraction of libdeflate's speed. */
static void zip_prepare(const uint8_t *chunk, size_t size, uint8_t *prepared)
{
    uint8_t previous = DIFFERENCE_BIAS;
    for (size_t parity = 0; parity < 2; parity++)
        for (size_t i = parity; i < size; i += 2) {
            const uint8_t byte = chunk[i];
            *prepared++ = (uint8_t)(byte - previous + DIFFERENCE_BIAS);
            previous = byte;
        }
}

static void zip_restore(const uint8_t *prepared, size_t size, uint8_t *chunk)
{
    uint8_t byte = DIFFERENCE_BIAS;
    for (size_t parity = 0; parity < 2; parity++)
        for (size_t i = parity; i < size; i += 2)
            chunk[i] = byte = (uint8_t)(byte + (*prepared++ ^ DIFFERENCE_BIAS));
}

/* Chooses an EXR's channels by name, since the file lists them alphabetically: A, B, G, R. */

static int find_channel(const exr_attr_chlist_t *list, const char *name)
{
    for (int i = 0; i < list->num_channels; i++)
        if (strcmp(list->entries[i].name.str, name) == 0)
            return i;
    return -1;
}

/* The part's name and a dot may come before a channel's. */
static int find_channel_of_part(const exr_attr_chlist_t *list, const char *part, const char *name)
{
    const size_t length = strlen(part);
    const int found = find_channel(list, name);
    return found < 0 && strncmp(name, part, length) == 0 && name[length] == '.'
               ? find_channel(list, name + length + 1)
               : found;
}

static et_status fail_with_names(const exr_attr_chlist_t *list, const et_file_request *request,
                                 const char *problem, et_error *error)
{
    char names[256] = "";
    for (int i = 0; i < list->num_channels; i++)
        (void)snprintf(names + strlen(names), sizeof names - strlen(names), "%s%s", i ? ", " : "",
                       list->entries[i].name.str);
    return ET_FAIL(error, ET_ERROR_CONTENT, "%s: declare %schannels, with 1 to 4 of %s", problem,
                   request->prefix, names);
}

static bool choose_named(const exr_attr_chlist_t *list, const char *part, const char *names,
                         channel_choice *choice)
{
    for (choice->count = 0; names; choice->count++) {
        char name[ET_MAX_TEXT_BYTES];
        et_channel_name_next(&names, name);
        if (choice->count == 4 ||
            (choice->entries[choice->count] = find_channel_of_part(list, part, name)) < 0)
            return false;
    }
    return true;
}

/* Only a usual set that is all of the file's channels: among more, the data could be in any. */
static bool choose_usual(const exr_attr_chlist_t *list, channel_choice *choice)
{
    static const char *const sets[] = {"R,G,B,A", "R,G,B", "R,G", "X,Y,Z,W", "X,Y,Z", "X,Y", "Y,A"};
    for (size_t i = 0; i < ET_COUNT_OF(sets); i++)
        if (choose_named(list, "", sets[i], choice) && choice->count == list->num_channels)
            return true;
    *choice = (channel_choice){.count = 1};
    return list->num_channels == 1;
}

static et_status choose_format(const exr_attr_chlist_t *list, const et_file_request *request,
                               channel_choice *choice, et_error *error)
{
    const bool is_integer = list->entries[choice->entries[0]].pixel_type == EXR_PIXEL_UINT;
    int bits = 16;
    for (int c = 0; c < choice->count; c++) {
        const exr_pixel_type_t type = list->entries[choice->entries[c]].pixel_type;
        if ((type == EXR_PIXEL_UINT) != is_integer)
            return fail_with_names(list, request, "integers and floats cannot be read together", error);
        if (type != EXR_PIXEL_HALF)
            bits = 32;
    }
    choice->format = et_format_find(is_integer ? ET_KIND_UINT : ET_KIND_FLOAT, bits, choice->count);
    return ET_OK;
}

static et_status choose_channels(const exr_attr_chlist_t *list, const char *part,
                                 const et_file_request *request, channel_choice *choice, et_error *error)
{
    for (int i = 0; i < list->num_channels; i++)
        if (list->entries[i].x_sampling != 1 || list->entries[i].y_sampling != 1)
            return ET_FAIL(error, ET_ERROR_UNSUPPORTED, "the EXR has subsampled channels, which is lossy");
    if (request->layout.channels[0]) {
        if (!choose_named(list, part, request->layout.channels, choice))
            return fail_with_names(list, request, "the EXR lacks the declared channels", error);
        return choose_format(list, request, choice, error);
    }
    if (!choose_usual(list, choice))
        return fail_with_names(list, request, "which of the EXR's channels to read is ambiguous", error);
    /* RenderDoc saves four channels whatever the texture had. */
    const et_format_info *expected = et_request_expects(request);
    if (expected && expected->channels < choice->count && !et_buffer_describe(request->buffer)->channels_key)
        choice->count = expected->channels;
    return choose_format(list, request, choice, error);
}

/* OpenEXR's core parses the file and decompresses RLE, PIZ and PXR24; the channels are interleaved here. */

enum {
    MAX_COMPRESSION_RATIO = 2048 /* deflate reaches 1032, and PXR24 a third more */
};

typedef struct exr_reader {
    et_span file;
    exr_context_t context;
    int part;
    exr_attr_box2i_t window;
    const exr_attr_chlist_t *channels;
    channel_choice choice;
    size_t pixel_bytes; /* of all the file's channels */
    size_t starts[4];   /* of the chosen ones among those */
    struct libdeflate_decompressor *inflater;
    et_block scratch;
    et_image *image;
} exr_reader;

static int64_t read_bytes(exr_const_context_t context, void *user, void *target, uint64_t count,
                          uint64_t offset, exr_stream_error_func_ptr_t report)
{
    (void)context;
    (void)report;
    const et_span file = ((const exr_reader *)user)->file;
    if (offset >= file.size)
        return 0;
    count = count < file.size - offset ? count : file.size - offset;
    memcpy(target, file.data + offset, count);
    return (int64_t)count;
}

static int64_t file_size(exr_const_context_t context, void *user)
{
    (void)context;
    return (int64_t)((const exr_reader *)user)->file.size;
}

static size_t sample_bytes(const exr_reader *reader, int entry)
{
    return reader->channels->entries[entry].pixel_type == EXR_PIXEL_HALF ? 2 : 4;
}

static void spread_samples(const uint8_t *source, size_t source_bytes, uint8_t *target,
                           const et_format_info *format, size_t count)
{
    const size_t step = (size_t)format->bytes;
    if (format->bits[0] == 16)
        for (size_t x = 0; x < count; x++)
            memcpy(target + x * step, source + 2 * x, 2);
    else if (source_bytes == 4)
        for (size_t x = 0; x < count; x++)
            memcpy(target + x * step, source + 4 * x, 4);
    else
        for (size_t x = 0; x < count; x++) {
            const float value = et_half_to_float((uint16_t)et_load_integer(source + 2 * x, 2, false));
            memcpy(target + x * step, &value, sizeof value);
        }
}

/* Each row of a chunk holds one channel after another. */
static void place_chunk(const exr_reader *reader, const uint8_t *chunk, et_rect area)
{
    const et_format_info *format = et_format_describe(reader->image->format);
    const size_t width = (size_t)(area.x1 - area.x0);
    for (int y = area.y0; y < area.y1; y++, chunk += width * reader->pixel_bytes) {
        uint8_t *row = (uint8_t *)et_image_row(reader->image, y) + (ptrdiff_t)area.x0 * format->bytes;
        for (int c = 0; c < format->channels; c++)
            spread_samples(chunk + width * reader->starts[c], sample_bytes(reader, reader->choice.entries[c]),
                           row + format->offset[c] / 8, format, width);
    }
}

static et_status place_zip_chunk(exr_reader *reader, et_span packed, size_t size, et_rect area,
                                 et_error *error)
{
    if (!reader->inflater)
        reader->inflater = libdeflate_alloc_decompressor();
    if (!reader->inflater || !et_block_reserve(&reader->scratch, 2 * size, 0))
        return ET_OUT_OF_MEMORY(error);
    uint8_t *prepared = reader->scratch.data, *chunk = prepared + size;
    if (libdeflate_zlib_decompress(reader->inflater, packed.data, packed.size, prepared, size, NULL) !=
        LIBDEFLATE_SUCCESS)
        return status_of(EXR_ERR_CORRUPT_CHUNK, error);
    zip_restore(prepared, size, chunk);
    place_chunk(reader, chunk, area);
    return ET_OK;
}

static exr_result_t leave_planar(exr_decode_pipeline_t *pipeline)
{
    (void)pipeline;
    return EXR_ERR_SUCCESS;
}

static et_status place_library_chunk(const exr_reader *reader, const exr_chunk_info_t *info, et_rect area,
                                     et_error *error)
{
    exr_decode_pipeline_t pipeline = EXR_DECODE_PIPELINE_INITIALIZER;
    exr_result_t result = exr_decoding_initialize(reader->context, reader->part, info, &pipeline);
    if (result == EXR_ERR_SUCCESS)
        result = exr_decoding_choose_default_routines(reader->context, reader->part, &pipeline);
    pipeline.unpack_and_convert_fn = leave_planar;
    if (result == EXR_ERR_SUCCESS)
        result = exr_decoding_run(reader->context, reader->part, &pipeline);
    if (result == EXR_ERR_SUCCESS)
        place_chunk(reader, pipeline.unpacked_buffer, area);
    (void)exr_decoding_destroy(reader->context, &pipeline);
    return status_of(result, error);
}

static et_status read_chunk(exr_reader *reader, const exr_chunk_info_t *info, et_rect area, et_error *error)
{
    const size_t size = (size_t)(area.x1 - area.x0) * (size_t)(area.y1 - area.y0) * reader->pixel_bytes;
    if (info->unpacked_size != size || info->data_offset > reader->file.size || info->packed_size == 0 ||
        info->packed_size > reader->file.size - info->data_offset)
        return status_of(EXR_ERR_BAD_CHUNK_LEADER, error);
    const et_span packed = {reader->file.data + info->data_offset, info->packed_size};
    if (packed.size == size) { /* what does not shrink is stored */
        place_chunk(reader, packed.data, area);
        return ET_OK;
    }
    if (info->compression == EXR_COMPRESSION_NONE)
        return status_of(EXR_ERR_CORRUPT_CHUNK, error);
    if (info->compression == EXR_COMPRESSION_ZIP || info->compression == EXR_COMPRESSION_ZIPS)
        return place_zip_chunk(reader, packed, size, area, error);
    return place_library_chunk(reader, info, area, error);
}

static et_status read_chunks(exr_reader *reader, bool tiled, et_error *error)
{
    const et_image *image = reader->image;
    int32_t width = image->width, height = 0;
    ET_TRY(status_of(tiled ? exr_get_tile_sizes(reader->context, reader->part, 0, 0, &width, &height)
                           : exr_get_scanlines_per_chunk(reader->context, reader->part, &height),
                     error));
    width = et_clamp(width, 1, image->width);
    height = et_clamp(height, 1, image->height);
    for (int y = 0; y < image->height; y += height)
        for (int x = 0; x < image->width; x += width) {
            exr_chunk_info_t info;
            ET_TRY(status_of(tiled ? exr_read_tile_chunk_info(reader->context, reader->part, x / width,
                                                              y / height, 0, 0, &info)
                                   : exr_read_scanline_chunk_info(reader->context, reader->part,
                                                                  reader->window.min.y + y, &info),
                             error));
            const et_rect area = {x, y, et_min(x + width, image->width), et_min(y + height, image->height)};
            ET_TRY(read_chunk(reader, &info, area, error));
        }
    return ET_OK;
}

static const char *part_name(const exr_reader *reader)
{
    const char *name = NULL;
    return exr_get_name(reader->context, reader->part, &name) == EXR_ERR_SUCCESS && name ? name : "";
}

static bool part_is_meant(const exr_reader *reader, const et_file_request *request)
{
    const exr_attr_chlist_t *list;
    channel_choice choice;
    if (!request->layout.channels[0])
        return request->name && strcasecmp(part_name(reader), request->name) == 0;
    return exr_get_channels(reader->context, reader->part, &list) == EXR_ERR_SUCCESS &&
           choose_named(list, part_name(reader), request->layout.channels, &choice);
}

/* Of several, the one that has the declared channels, or else the buffer's name. */
static et_status choose_part(exr_reader *reader, const et_file_request *request, et_error *error)
{
    int parts, meant = 0, matches = 0;
    char names[256] = "";
    ET_TRY(status_of(exr_get_count(reader->context, &parts), error));
    for (reader->part = 0; parts > 1 && reader->part < parts; reader->part++) {
        (void)snprintf(names + strlen(names), sizeof names - strlen(names), "%s%s", reader->part ? ", " : "",
                       part_name(reader));
        if (part_is_meant(reader, request)) {
            meant = reader->part;
            matches++;
        }
    }
    reader->part = meant;
    if (parts > 1 && matches != 1)
        return ET_FAIL(error, ET_ERROR_CONTENT,
                       "the EXR has several parts (%s): declare %schannels=PART.R,PART.G or the like", names,
                       request->prefix);
    return ET_OK;
}

/* PXR24 keeps 16 bits of a float, which is enough only for a format with no more. */
static et_status check_pxr24(const exr_reader *reader, const et_file_request *request, et_error *error)
{
    exr_compression_t compression;
    const et_format_info *declared = et_format_describe(request->storage),
                         *held = et_format_describe(reader->choice.format);
    ET_TRY(status_of(exr_get_compression(reader->context, reader->part, &compression), error));
    if (compression != EXR_COMPRESSION_PXR24 || !request->name || held->kind != ET_KIND_FLOAT ||
        held->bits[0] < 32 || (declared && declared->bits[0] - (declared->kind == ET_KIND_FLOAT) < 16))
        return ET_OK;
    return ET_FAIL(error, ET_ERROR_CONTENT,
                   "PXR24 has cut the EXR's floats to 24 bits, which is coarser than %s is: save it with "
                   "ZIP, PIZ, RLE or none",
                   request->name);
}

static et_status check_storage(const exr_reader *reader, bool *tiled, et_error *error)
{
    exr_storage_t storage;
    exr_compression_t compression;
    ET_TRY(status_of(exr_get_storage(reader->context, reader->part, &storage), error));
    ET_TRY(status_of(exr_get_compression(reader->context, reader->part, &compression), error));
    *tiled = storage == EXR_STORAGE_TILED;
    if (!*tiled && storage != EXR_STORAGE_SCANLINE)
        return ET_FAIL(error, ET_ERROR_UNSUPPORTED, "the EXR is deep: save a flat image");
    if (compression > EXR_COMPRESSION_DWAB) /* which a later library knows */
        return ET_FAIL(
            error, ET_ERROR_UNSUPPORTED,
            "the EXR's compression, number %d, is not supported: save it with ZIP, PIZ, RLE or none",
            (int)compression);
    if (compression > EXR_COMPRESSION_PXR24)
        return ET_FAIL(error, ET_ERROR_UNSUPPORTED,
                       "the EXR's compression, %s, is lossy: save it with ZIP, PIZ, RLE or none",
                       compression <= EXR_COMPRESSION_B44A ? "B44" : "DWA");
    return ET_OK;
}

static int64_t extent(int32_t first, int32_t last)
{
    return (int64_t)last - first + 1;
}

static et_status find_size(exr_reader *reader, et_size *size, et_error *error)
{
    const exr_attr_box2i_t *data = &reader->window;
    exr_attr_box2i_t display;
    ET_TRY(status_of(exr_get_data_window(reader->context, reader->part, &reader->window), error));
    ET_TRY(status_of(exr_get_display_window(reader->context, reader->part, &display), error));
    const int64_t width = extent(data->min.x, data->max.x), height = extent(data->min.y, data->max.y);
    ET_TRY(et_check_file_size(width, height, error));
    *size = (et_size){(int)width, (int)height};
    if (width != extent(display.min.x, display.max.x) || height != extent(display.min.y, display.max.y))
        return ET_FAIL(error, ET_ERROR_CONTENT,
                       "the EXR's data window, %dx%d, is not its display window: save it with the two equal",
                       size->width, size->height);
    return ET_OK;
}

static et_status read_image(exr_reader *reader, const et_file_request *request, et_error *error)
{
    bool tiled;
    et_size size;
    ET_TRY(choose_part(reader, request, error));
    ET_TRY(check_storage(reader, &tiled, error));
    ET_TRY(find_size(reader, &size, error));
    ET_TRY(status_of(exr_get_channels(reader->context, reader->part, &reader->channels), error));
    ET_TRY(choose_channels(reader->channels, part_name(reader), request, &reader->choice, error));
    ET_TRY(check_pxr24(reader, request, error));
    for (int entry = 0; entry < reader->channels->num_channels; entry++) {
        for (int c = 0; c < reader->choice.count; c++)
            if (reader->choice.entries[c] == entry)
                reader->starts[c] = reader->pixel_bytes;
        reader->pixel_bytes += sample_bytes(reader, entry);
    }
    if ((size_t)size.width * (size_t)size.height * reader->pixel_bytes / MAX_COMPRESSION_RATIO >
        reader->file.size)
        return ET_FAIL(error, ET_ERROR_CONTENT,
                       "the EXR is truncated: it has far too little data for its size");
    ET_TRY(et_image_allocate(reader->image, size.width, size.height, reader->choice.format, error));
    return read_chunks(reader, tiled, error);
}

et_status et_decode_exr(et_span file, const et_file_request *request, et_image *image, et_error *error)
{
    exr_reader reader = {.file = file, .image = image};
    exr_context_initializer_t initializer = quiet_initializer(&reader);
    initializer.read_fn = read_bytes;
    initializer.size_fn = file_size;
    et_status status = status_of(exr_start_read(&reader.context, "memory", &initializer), error);
    if (status == ET_OK)
        status = read_image(&reader, request, error);
    (void)exr_finish(&reader.context);
    libdeflate_free_decompressor(reader.inflater);
    et_block_release(&reader.scratch);
    return status;
}

/* Scanlines with ZIP compression. The chunks are compressed here, in parallel; OpenEXR's core frames them. */

enum {
    CHUNK_ROWS = 16, /* ZIP's */
    DEFLATE_LEVEL = 1,
    MIN_SHARED_BYTES = 1 << 15 /* less does not repay waking other threads */
};

typedef struct exr_writer {
    const et_image *image;
    et_format format; /* of the file */
    size_t chunk_bytes;
    uint8_t *chunks; /* each in a place of chunk_bytes */
    size_t *sizes;   /* 0 where memory ran out */
    et_bytes *file;
    size_t start; /* of the EXR in `file` */
    bool exhausted;
} exr_writer;

static et_format format_in_file(et_format format)
{
    const et_format_info *info = et_format_describe(format);
    if (info->kind == ET_KIND_UINT)
        return et_format_find(ET_KIND_UINT, 32, info->channels);
    return et_format_find(ET_KIND_FLOAT, info->kind == ET_KIND_FLOAT && info->bits[0] <= 16 ? 16 : 32,
                          info->channels);
}

/* The file has its channels in alphabetical order, which is the reverse of R, G, B, A. */
static void separate_channels(const et_image *rows, uint8_t *target)
{
    const et_format_info *format = et_format_describe(rows->format);
    for (int y = 0; y < rows->height; y++)
        for (int c = format->channels - 1; c >= 0; c--) {
            const uint8_t *source = (const uint8_t *)et_image_row(rows, y) + format->offset[c] / 8;
            if (format->bits[0] == 16)
                for (int x = 0; x < rows->width; x++, source += format->bytes, target += 2)
                    memcpy(target, source, 2);
            else
                for (int x = 0; x < rows->width; x++, source += format->bytes, target += 4)
                    memcpy(target, source, 4);
        }
}

/* `scratch` has room for two chunks. */
static size_t pack_rows(const exr_writer *writer, et_image rows, struct libdeflate_compressor *compressor,
                        uint8_t *scratch, uint8_t *packed)
{
    const ptrdiff_t stride = (ptrdiff_t)(writer->chunk_bytes / CHUNK_ROWS);
    const size_t size = (size_t)(stride * rows.height);
    uint8_t *planar = scratch + writer->chunk_bytes;
    if (rows.format != writer->format) {
        const et_image converted = {scratch, rows.width, rows.height, stride, writer->format};
        (void)et_image_convert(&rows, &converted, NULL); /* both are valid, and of one size */
        rows = converted;
    }
    separate_channels(&rows, planar);
    zip_prepare(planar, size, scratch);
    const size_t packed_size = libdeflate_zlib_compress(compressor, scratch, size, packed, size - 1);
    if (packed_size == 0) /* what does not shrink is stored */
        memcpy(packed, planar, size);
    return packed_size ? packed_size : size;
}

static void pack_chunk(const exr_writer *writer, int task)
{
    ET_FLOAT_MODE_SCOPE(ET_KEEP_DENORMALS);
    et_image rows = *writer->image;
    rows.data = et_image_row(writer->image, task * CHUNK_ROWS);
    rows.height = et_min(CHUNK_ROWS, rows.height - task * CHUNK_ROWS);
    uint8_t *scratch = malloc(2 * writer->chunk_bytes);
    struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(DEFLATE_LEVEL);
    if (scratch && compressor)
        writer->sizes[task] =
            pack_rows(writer, rows, compressor, scratch, writer->chunks + (size_t)task * writer->chunk_bytes);
    libdeflate_free_compressor(compressor);
    free(scratch);
}

/* The library goes back to fill in the table of chunks. */
static int64_t write_bytes(exr_const_context_t context, void *user, const void *source, uint64_t count,
                           uint64_t offset, exr_stream_error_func_ptr_t report)
{
    (void)context;
    (void)report;
    exr_writer *writer = user;
    const size_t end = writer->start + offset + count;
    if (writer->exhausted ||
        (end > writer->file->size && !et_bytes_extend(writer->file, end - writer->file->size))) {
        writer->exhausted = true;
        return -1;
    }
    memcpy(writer->file->data + end - count, source, count);
    return (int64_t)count;
}

static et_status write_parts(exr_context_t context, const exr_writer *writer, int chunks, et_error *error)
{
    static const char *const names[] = {"R", "G", "B", "A"};
    const et_format_info *format = et_format_describe(writer->format);
    const exr_pixel_type_t type = format->kind == ET_KIND_UINT ? EXR_PIXEL_UINT
                                  : format->bits[0] == 16      ? EXR_PIXEL_HALF
                                                               : EXR_PIXEL_FLOAT;
    int part;
    ET_TRY(status_of(exr_add_part(context, NULL, EXR_STORAGE_SCANLINE, &part), error));
    ET_TRY(status_of(exr_initialize_required_attr_simple(context, part, writer->image->width,
                                                         writer->image->height, EXR_COMPRESSION_ZIP),
                     error));
    for (int c = 0; c < format->channels; c++)
        ET_TRY(status_of(exr_add_channel(context, part, names[c], type, EXR_PERCEPTUALLY_LOGARITHMIC, 1, 1),
                         error));
    ET_TRY(status_of(exr_write_header(context), error));
    for (int i = 0; i < chunks; i++) {
        if (writer->sizes[i] == 0)
            return ET_OUT_OF_MEMORY(error);
        ET_TRY(status_of(exr_write_scanline_chunk(context, part, i * CHUNK_ROWS,
                                                  writer->chunks + (size_t)i * writer->chunk_bytes,
                                                  writer->sizes[i]),
                         error));
    }
    return ET_OK;
}

static et_status frame_chunks(exr_writer *writer, int chunks, et_error *error)
{
    exr_context_initializer_t initializer = quiet_initializer(writer);
    initializer.write_fn = write_bytes;
    exr_context_t context = NULL;
    et_status status =
        status_of(exr_start_write(&context, "memory", EXR_WRITE_FILE_DIRECTLY, &initializer), error);
    if (status == ET_OK)
        status = write_parts(context, writer, chunks, error);
    const exr_result_t finished = exr_finish(&context);
    if (writer->exhausted)
        return ET_OUT_OF_MEMORY(error);
    return status == ET_OK ? status_of(finished, error) : status;
}

et_status et_encode_exr(et_context *context, const et_image *image, const et_file_request *request,
                        et_bytes *file, et_error *error)
{
    (void)request;
    if (et_format_describe(image->format)->kind == ET_KIND_SINT)
        return ET_FAIL(error, ET_ERROR_ARGUMENT, "EXR has no signed integers: write .npy");
    const int chunks = et_divide_up(image->height, CHUNK_ROWS);
    exr_writer writer = {
        .image = image, .format = format_in_file(image->format), .file = file, .start = file->size};
    writer.chunk_bytes =
        (size_t)CHUNK_ROWS * (size_t)image->width * (size_t)et_format_describe(writer.format)->bytes;
    const size_t bytes = writer.chunk_bytes * (size_t)chunks;
    writer.chunks = et_allocate_aligned(bytes);
    writer.sizes = calloc((size_t)chunks, sizeof *writer.sizes);
    et_status status;
    if (writer.chunks && writer.sizes) {
#pragma omp parallel for schedule(dynamic)                                                                   \
    num_threads(et_context_threads(context)) if (bytes > MIN_SHARED_BYTES)
        for (int chunk = 0; chunk < chunks; chunk++)
            pack_chunk(&writer, chunk);
        status = frame_chunks(&writer, chunks, error);
    } else {
        status = ET_OUT_OF_MEMORY(error);
    }
    free(writer.chunks);
    free(writer.sizes);
    return status;
}
