/* G-buffers made without the rasterizer. */
#ifndef TESTS_SHADING_TERRAIN_H
#define TESTS_SHADING_TERRAIN_H

#include "support/images.h"
#include "support/random.h"

/* Position and normal of overlapping tilted planes and sky, as the settings' perspective camera sees them.
 * Some patches lie just the bias in front of others, so that many taps are near a tie. */
et_images terrain_new(test_random *random, const et_settings *settings, et_size size, et_format format);

/* Position and normal of rolling ground, under any projection without shear. Single texels stand out of it,
 * by up to the radius of SSAO, so that whether a tap is hidden turns on the very texel that it reads. */
et_images studded_ground(test_random *random, const et_settings *settings, et_size size, et_format format);

/* Overwrites some components with NaN, infinities, and huge and tiny values. */
void terrain_spoil(test_random *random, const et_image *image, int count);

/* A wall at z = -4 that fills a square view of 90 degrees. Its alpha is the distance. */
et_images facing_wall(int side);

#endif
