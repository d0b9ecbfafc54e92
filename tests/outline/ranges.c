/* What verify and explain get from the outline passes: bounds, regions and steps. */
#include "frame/call.h"
#include "outline/fixtures.h"
#include "support/scenes.h"
#include "support/test.h"

#include <etalon/verify.h>

#include <stdlib.h>

static const et_buffer_set UPSTREAM =
    ET_BIT(ET_BUFFER_POSITION) | ET_BIT(ET_BUFFER_NORMAL) | ET_BIT(ET_BUFFER_ALBEDO) |
    ET_BIT(ET_BUFFER_DEPTH) | ET_BIT(ET_BUFFER_ID) | ET_BIT(ET_BUFFER_SECTION) | ET_BIT(ET_BUFFER_LIT) |
    ET_BIT(ET_BUFFER_SILHOUETTE) | ET_BIT(ET_BUFFER_SEEDS) | ET_BIT(ET_BUFFER_DISTANCE);

static const struct {
    et_buffer buffer;
    const char *assignments;
    double decided;   /* at least */
    const char *step; /* one that explain must show */
} cases[] = {
    {ET_BUFFER_RIM, "", 0.9, "fresnel"},
    {ET_BUFFER_RIM, "rim.power=2.5 rim.softness=0 position.source=depth", 0.98, "alpha"},
    {ET_BUFFER_BLURRED, "blur.radius=2", 0.6, "weight"},
    {ET_BUFFER_BLURRED, "blur.radius=1 blur.kind=box blur.axes=x,y blur.downsample=2", 0.6, "downsampled"},
    {ET_BUFFER_EDGES, "", 0.99, "depth gradient without slope"},
    {ET_BUFFER_EDGES, "edges.operator=sobel edges.sources=depth,normal,color,section", 0.99,
     "section gradient"},
    {ET_BUFFER_EDGES, "edges.depth=raw edges.grazing=mask", 0.99, "grazing factor"},
    {ET_BUFFER_EDGES, "edges.depth=raw edges.operator=sobel depth.reversed=true", 0.99, "depth threshold"},
    {ET_BUFFER_EDGES, "depth.range=0..1 depth.reversed=true camera.far=inf", 0.99, "normal gradient"},
    {ET_BUFFER_FINAL, "outline=rim,flood,edges composite.colors=object", 0.8, "distance"},
    {ET_BUFFER_FINAL, "outline=blur blur.radius=1 blur.downsample=2", 0.6, "blurred"},
};

/* The objects of the room against the sky, with the case's buffer and all that lies upstream supplied. */
typedef struct supplied_frame {
    et_settings settings;
    test_scene room;
    et_scene scene;
    et_inputs inputs;
} supplied_frame;

static void frame_open(supplied_frame *frame, int turn)
{
    frame->settings = settings_from("size=90x71 lighting.ao=none verify.diagnose=false");
    settings_apply(&frame->settings, cases[turn].assignments);
    frame->room = scene_room((uint64_t)turn, 2);
    frame->room.draws[1].outlined = false;
    frame->scene = (et_scene){frame->room.draws + 1, frame->room.scene.draw_count - 1};
    frame->inputs = (et_inputs){.settings = &frame->settings, .scene = &frame->scene};
    frame->inputs.supplied =
        render_with(ET_ISA_BEST, 1, &frame->inputs, UPSTREAM | ET_BIT(cases[turn].buffer));
}

static void frame_close(supplied_frame *frame)
{
    images_free(&frame->inputs.supplied);
    scene_free(&frame->room);
    et_settings_release(&frame->settings);
}

TEST_EACH(bounds_hold_the_exact_result_and_decide_most_pixels, ET_COUNT_OF(cases))
{
    supplied_frame frame;
    frame_open(&frame, turn);
    et_context *context = context_new(ET_ISA_BEST, 2);
    et_verification *verification;
    EXPECT_OK(et_verify(context, &frame.inputs, &verification, &error));
    const et_buffer_result *result = &verification->buffers[cases[turn].buffer];
    EXPECT(result->verdict == ET_VERDICT_PASS, "the exact result is outside its bounds");
    EXPECT((double)result->decided >= cases[turn].decided * (double)result->pixels, "only %.3f is decided",
           (double)result->decided / (double)result->pixels);
    et_verification_destroy(verification);
    et_context_destroy(context);
    frame_close(&frame);
}

/* The frame's pixel at which the silhouette first shows. */
static et_rect first_covered(const et_image *silhouette)
{
    for (int y = 0; y < silhouette->height; y++)
        for (int x = 0; x < silhouette->width; x++)
            if (image_get(silhouette, x, y, 3) > 0.9)
                return (et_rect){x, y, x + 1, y + 1};
    ck_abort_msg("the silhouette is empty");
}

TEST_EACH(explain_shows_the_steps, ET_COUNT_OF(cases))
{
    supplied_frame frame;
    frame_open(&frame, turn);
    const et_rect pixel = first_covered(&frame.inputs.supplied.of[ET_BUFFER_SILHOUETTE]);
    et_context *context = context_new(ET_ISA_BEST, 1);
    et_explanation explanation;
    EXPECT_OK(et_explain(context, &frame.inputs, cases[turn].buffer, pixel.x0, 70 - pixel.y0, &explanation,
                         &error));
    bool is_shown = false;
    for (size_t i = 0; i < explanation.step_count; i++)
        is_shown |= strcmp(explanation.steps[i].name, cases[turn].step) == 0;
    EXPECT(is_shown, "there is no step '%s'", cases[turn].step);
    for (int c = 0; c < explanation.channels; c++)
        EXPECT_NEAR(explanation.value[c], explanation.supplied[c], 0);
    et_explanation_release(&explanation);
    et_context_destroy(context);
    frame_close(&frame);
}

TEST_EACH(a_region_gets_the_bytes_of_the_whole_frame, ET_COUNT_OF(cases))
{
    static const et_rect regions[] = {{0, 0, 3, 2}, {7, 9, 44, 20}, {21, 22, 22, 36}};
    supplied_frame frame;
    frame_open(&frame, turn);
    const et_buffer buffer = cases[turn].buffer;
    const et_pass pass = et_buffer_describe(buffer)->writer;
    et_context *context = context_new(ET_ISA_BEST, 2);
    const et_pass_query query = et_pass_query_make(pass, &frame.settings, &frame.scene, 0, ET_BIT(buffer));
    const et_buffer_set bound = et_pass_describe(pass)->reads(&query) | ET_BIT(buffer);
    et_images images = render_with(ET_ISA_BEST, 1, &frame.inputs, bound);
    const et_image *whole = &frame.inputs.supplied.of[buffer];
    image_fill(&images.of[buffer], 0.1, 0.2, 0.3, 0.4);
    et_pass_call call;
    EXPECT_OK(et_pass_call_make(context, &frame.settings, &frame.scene, frame.settings.size, &images, bound,
                                &call, &error));
    call.regions = regions;
    call.region_count = ET_COUNT_OF(regions);
    EXPECT_OK(et_pass_call_run(pass, et_pass_describe(pass)->exact[et_context_isa(context)], &call, &error));
    for (const et_rect *region = regions; region < regions + ET_COUNT_OF(regions); region++)
        for (int y = region->y0; y < region->y1; y++)
            for (int i = 4 * region->x0; i < 4 * region->x1; i++)
                EXPECT_NEAR(image_get(&images.of[buffer], i / 4, y, i % 4), image_get(whole, i / 4, y, i % 4),
                            0);
    images_free(&images);
    et_context_destroy(context);
    frame_close(&frame);
}

/* Regions are bounded from inputs that reach only as far as the footprint. */
TEST_EACH(a_position_changes_no_pixel_beyond_the_footprint, 3)
{
    const et_buffer buffer = (const et_buffer[]){ET_BUFFER_LIT, ET_BUFFER_RIM, ET_BUFFER_GRADIENT}[turn];
    et_settings settings =
        settings_from("size=40x30 lighting.ao=none normal.source=planar format.position=rgba32f "
                      "format.lit=rgba32f format.rim=rgba32f rim.softness=1 edges.sources=normal "
                      "edges.operator=sobel edges.thickness=1");
    test_scene room = scene_room(1, 4);
    et_inputs inputs = {.settings = &settings, .scene = &room.scene};
    inputs.supplied = render_with(ET_ISA_BEST, 1, &inputs,
                                  ET_BIT(ET_BUFFER_POSITION) | ET_BIT(ET_BUFFER_ALBEDO) |
                                      ET_BIT(ET_BUFFER_DEPTH) | ET_BIT(ET_BUFFER_ID));
    et_images before = render_with(ET_ISA_BEST, 1, &inputs, ET_BIT(buffer));
    const et_image *position = &inputs.supplied.of[ET_BUFFER_POSITION];
    int reach = 0;
    for (int x = 5; x < 35; x++) {
        double kept[4];
        et_image_load(position, x, 15, 1, kept);
        image_set(position, x, 15, kept[0], kept[1], kept[2] - 1, kept[3]);
        et_images after = render_with(ET_ISA_BEST, 1, &inputs, ET_BIT(buffer));
        et_image_store(position, x, 15, 1, kept);
        for (int i = 0; i < 40 * 30; i++)
            for (int c = 0; c < 4; c++)
                if (fabs(image_get(&after.of[buffer], i % 40, i / 40, c) -
                         image_get(&before.of[buffer], i % 40, i / 40, c)) > 0)
                    reach = et_max(reach, et_max(abs(i % 40 - x), abs(i / 40 - 15)));
        images_free(&after);
    }
    ck_assert_int_eq(reach, et_pass_describe(et_buffer_describe(buffer)->writer)->footprint(&settings));
    images_free(&before);
    images_free(&inputs.supplied);
    scene_free(&room);
    et_settings_release(&settings);
}
