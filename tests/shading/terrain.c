#include "shading/terrain.h"

#include "base/rect.h"
#include "support/test.h"

typedef struct patch {
    et_rect area;
    double normal[3], offset; /* normal . p = offset, in right-handed view space; 0 is sky */
} patch;

static patch random_patch(test_random *random, et_size size, const patch *ground, double bias)
{
    patch made = *ground;
    made.area.x0 = random_below(random, size.width);
    made.area.y0 = random_below(random, size.height);
    made.area.x1 = made.area.x0 + 1 + random_below(random, 1 + size.width / 4);
    made.area.y1 = made.area.y0 + 1 + random_below(random, 1 + size.height / 4);
    const int kind = random_below(random, 4);
    if (kind == 0)
        made.offset = 0;
    else if (kind == 1)
        made.offset *= (double)random_between(random, 0.7f, 1.5f);
    else
        made.offset += bias * (double)random_between(random, 0.5f, 3);
    if (kind == 2)
        made.normal[0] += (double)random_between(random, -0.1f, 0.1f);
    return made;
}

static void draw_patch(const patch *drawn, const et_camera *camera, const et_images *images)
{
    const et_image *position = &images->of[ET_BUFFER_POSITION], *normal = &images->of[ET_BUFFER_NORMAL];
    const double *n = drawn->normal, z_sign = (double)camera->toward_eye;
    const double length = sqrt(n[0] * n[0] + n[1] * n[1] + n[2] * n[2]);
    for (int y = drawn->area.y0; y < et_min(drawn->area.y1, position->height); y++)
        for (int x = drawn->area.x0; x < et_min(drawn->area.x1, position->width); x++) {
            const double ray_x =
                ((2 * x + 1.0) / position->width - 1) / (double)camera->projection.column[0][0];
            const double ray_y = ((2 * y + 1.0) / position->height - 1) /
                                 (double)(camera->projection.column[1][1] * camera->row_sign);
            const double distance = drawn->offset / (n[0] * ray_x + n[1] * ray_y - n[2]);
            const double d = distance > 0 && distance < 60 ? distance : 0, scale = d > 0 ? 1 / length : 0;
            image_set(position, x, y, ray_x * d, ray_y * d, -d * z_sign, d > 0);
            image_set(normal, x, y, n[0] * scale, n[1] * scale, n[2] * scale * z_sign, d > 0);
        }
}

et_images terrain_new(test_random *random, const et_settings *settings, et_size size, et_format format)
{
    et_camera camera;
    EXPECT_OK(et_camera_resolve(settings, size, &camera, &error));
    et_images images = {0};
    images.of[ET_BUFFER_POSITION] = image_new(size.width, size.height, format);
    images.of[ET_BUFFER_NORMAL] = image_new(size.width, size.height, format);
    patch ground = {{0, 0, size.width, size.height}, {0, 0, 1}, 0};
    ground.normal[0] = (double)random_between(random, -1, 1);
    ground.normal[1] = (double)random_between(random, -3, 3);
    ground.offset = -(double)random_between(random, 0.5f, 6);
    draw_patch(&ground, &camera, &images);
    for (int i = 0; i < 12; i++) {
        const patch next = random_patch(random, size, &ground, (double)settings->ssao.bias);
        draw_patch(&next, &camera, &images);
    }
    return images;
}

typedef struct ground {
    et_camera camera;
    et_size size;
    double distance, tilt[2], swell, waves[2];
} ground;

/* The point that the camera sees at the centre of a pixel, so far in front of the ground. */
static void ground_point(const ground *shape, int x, int y, double lift, double point[3])
{
    const float(*p)[4] = shape->camera.projection.column;
    const double ndc[2] = {(2 * x + 1.0) / shape->size.width - 1,
                           ((2 * y + 1.0) / shape->size.height - 1) * (double)shape->camera.row_sign};
    const double height = shape->tilt[0] * ndc[0] + shape->tilt[1] * ndc[1] +
                          shape->swell * sin(shape->waves[0] * ndc[0]) * cos(shape->waves[1] * ndc[1]);
    point[2] = (lift - shape->distance * (1 + height)) * (double)shape->camera.toward_eye;
    const double w = (double)p[2][3] * point[2] + (double)p[3][3];
    for (int axis = 0; axis < 2; axis++)
        point[axis] =
            (ndc[axis] * w - (double)p[2][axis] * point[2] - (double)p[3][axis]) / (double)p[axis][axis];
}

static void ground_normal(const ground *shape, int x, int y, double normal[3])
{
    double own[3], beside[3], above[3];
    ground_point(shape, x, y, 0, own);
    ground_point(shape, x + 1, y, 0, beside);
    ground_point(shape, x, y + 1, 0, above);
    for (int c = 0; c < 3; c++) {
        const int i = (c + 1) % 3, j = (c + 2) % 3;
        normal[c] = (beside[i] - own[i]) * (above[j] - own[j]) - (beside[j] - own[j]) * (above[i] - own[i]);
    }
    const double length =
        copysign(sqrt(normal[0] * normal[0] + normal[1] * normal[1] + normal[2] * normal[2]),
                 normal[2] * (double)shape->camera.toward_eye);
    for (int c = 0; c < 3; c++)
        normal[c] /= length;
}

et_images studded_ground(test_random *random, const et_settings *settings, et_size size, et_format format)
{
    ground shape = {.size = size, .distance = (double)random_between(random, 1.5f, 6)};
    EXPECT_OK(et_camera_resolve(settings, size, &shape.camera, &error));
    shape.swell = (double)random_between(random, 0, 0.05f);
    for (int axis = 0; axis < 2; axis++) {
        shape.tilt[axis] = (double)random_between(random, -0.15f, 0.15f);
        shape.waves[axis] = (double)random_between(random, 1, 6);
    }
    et_images images = {0};
    images.of[ET_BUFFER_POSITION] = image_new(size.width, size.height, format);
    images.of[ET_BUFFER_NORMAL] = image_new(size.width, size.height, format);
    for (int y = 0; y < size.height; y++)
        for (int x = 0; x < size.width; x++) {
            const float share = random_below(random, 700) ? 0 : random_between(random, 0, 1);
            double point[3], normal[3];
            ground_point(&shape, x, y, (double)(share * share * settings->ssao.radius), point);
            ground_normal(&shape, x, y, normal);
            image_set(&images.of[ET_BUFFER_POSITION], x, y, point[0], point[1], point[2], 1);
            image_set(&images.of[ET_BUFFER_NORMAL], x, y, normal[0], normal[1], normal[2], 1);
        }
    return images;
}

void terrain_spoil(test_random *random, const et_image *image, int count)
{
    for (int i = 0; i < count; i++) {
        const int x = random_below(random, image->width);
        const int y = random_below(random, image->height);
        const int channel = random_below(random, 3);
        double rgba[4];
        et_image_load(image, x, y, 1, rgba);
        rgba[channel] = (double)random_hostile(random);
        et_image_store(image, x, y, 1, rgba);
    }
}

et_images facing_wall(int side)
{
    et_images images = {0};
    images.of[ET_BUFFER_POSITION] = image_new(side, side, ET_FORMAT_RGBA32F);
    images.of[ET_BUFFER_NORMAL] = image_new(side, side, ET_FORMAT_RGBA32F);
    image_fill(&images.of[ET_BUFFER_NORMAL], 0, 0, 1, 1);
    for (int y = 0; y < side; y++)
        for (int x = 0; x < side; x++)
            image_set(&images.of[ET_BUFFER_POSITION], x, y, 8 * (x + 0.5) / side - 4,
                      8 * (y + 0.5) / side - 4, -4, 4);
    return images;
}
