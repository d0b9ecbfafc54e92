/* The shortcuts of the sRGB curves in pixels.h, each of which takes a pow for every channel.
 *
 * - There are only 256 codes to decode.
 * - A polynomial in the fourth root gives the formula's code, unless it lies near the middle of two codes.
 *   The few vectors where it does take the formula. */
#ifndef ET_IMAGE_SRGB_FAST_H
#define ET_IMAGE_SRGB_FAST_H

#include "image/pixels.h"

/* srgb_to_linear of each code: as Mesa normalises it, and as D3D11 does. */
/* clang-format off */
static const float SRGB_DECODED[2][256] = {
    {
        0, 0x1.3e4568p-12f, 0x1.3e4568p-11f, 0x1.dd681ep-11f, 0x1.3e4568p-10f, 0x1.8dd6c2p-10f,
        0x1.dd681ep-10f, 0x1.167cbcp-9f, 0x1.3e4568p-9f, 0x1.660e16p-9f, 0x1.8dd6c2p-9f, 0x1.b6a31ap-9f,
        0x1.e1e328p-9f, 0x1.07c38ap-8f, 0x1.1fcc2cp-8f, 0x1.390ff4p-8f, 0x1.53936ap-8f, 0x1.6f5adap-8f,
        0x1.8c6a96p-8f, 0x1.aac6c2p-8f, 0x1.ca7384p-8f, 0x1.eb74ep-8f, 0x1.06e76ep-7f, 0x1.18c2a2p-7f,
        0x1.2b4e06p-7f, 0x1.3e8b7ep-7f, 0x1.527cd8p-7f, 0x1.6723eep-7f, 0x1.7c828cp-7f, 0x1.929a88p-7f,
        0x1.a96d8cp-7f, 0x1.c0fd62p-7f, 0x1.d94bc2p-7f, 0x1.f25a42p-7f, 0x1.06155p-6f, 0x1.135f42p-6f,
        0x1.210bb2p-6f, 0x1.2f1b86p-6f, 0x1.3d8f86p-6f, 0x1.4c687p-6f, 0x1.5ba706p-6f, 0x1.6b4c06p-6f,
        0x1.7b5842p-6f, 0x1.8bcc78p-6f, 0x1.9ca95ap-6f, 0x1.adefaap-6f, 0x1.bfa024p-6f, 0x1.d1bb78p-6f,
        0x1.e4426cp-6f, 0x1.f73594p-6f, 0x1.054ad8p-5f, 0x1.0f31c2p-5f, 0x1.194fd4p-5f, 0x1.23a568p-5f,
        0x1.2e32cap-5f, 0x1.38f862p-5f, 0x1.43f67cp-5f, 0x1.4f2d6cp-5f, 0x1.5a9d8p-5f, 0x1.66470ap-5f,
        0x1.722a62p-5f, 0x1.7e47d2p-5f, 0x1.8a9fa4p-5f, 0x1.97323ep-5f, 0x1.a3ffep-5f, 0x1.b108dp-5f,
        0x1.be4d6ep-5f, 0x1.cbcdfep-5f, 0x1.d98ac6p-5f, 0x1.e78422p-5f, 0x1.f5ba58p-5f, 0x1.0216cep-4f,
        0x1.096f2ep-4f, 0x1.10e662p-4f, 0x1.187c94p-4f, 0x1.2031ecp-4f, 0x1.280688p-4f, 0x1.2ffa92p-4f,
        0x1.380e2cp-4f, 0x1.404176p-4f, 0x1.489496p-4f, 0x1.5107aep-4f, 0x1.599ae4p-4f, 0x1.624e5p-4f,
        0x1.6b2226p-4f, 0x1.74167ap-4f, 0x1.7d2b6ap-4f, 0x1.866126p-4f, 0x1.8fb7c2p-4f, 0x1.992f7p-4f,
        0x1.a2c83ap-4f, 0x1.ac825cp-4f, 0x1.b65dd8p-4f, 0x1.c05afp-4f, 0x1.ca79a8p-4f, 0x1.d4ba34p-4f,
        0x1.df1cbp-4f, 0x1.e9a12ap-4f, 0x1.f447dap-4f, 0x1.ff10cp-4f, 0x1.04fe12p-3f, 0x1.0a8508p-3f,
        0x1.101d4ep-3f, 0x1.15c6f4p-3f, 0x1.1b8212p-3f, 0x1.214eaap-3f, 0x1.272cdap-3f, 0x1.2d1ca8p-3f,
        0x1.331e22p-3f, 0x1.39315ep-3f, 0x1.3f566p-3f, 0x1.458d44p-3f, 0x1.4bd61ap-3f, 0x1.5230dep-3f,
        0x1.589daap-3f, 0x1.5f1c9p-3f, 0x1.65ad92p-3f, 0x1.6c50ccp-3f, 0x1.730648p-3f, 0x1.79ce0ep-3f,
        0x1.80a838p-3f, 0x1.8794c6p-3f, 0x1.8e93d4p-3f, 0x1.95a562p-3f, 0x1.9cc98cp-3f, 0x1.a40056p-3f,
        0x1.ab49dp-3f, 0x1.b2a61p-3f, 0x1.ba1514p-3f, 0x1.c196f6p-3f, 0x1.c92bc2p-3f, 0x1.d0d37ep-3f,
        0x1.d88e4p-3f, 0x1.e05c1ap-3f, 0x1.e83d0ep-3f, 0x1.f03122p-3f, 0x1.f8386ep-3f, 0x1.002984p-2f,
        0x1.04407ap-2f, 0x1.08611ep-2f, 0x1.0c8b78p-2f, 0x1.10bf8ap-2f, 0x1.14fd66p-2f, 0x1.194508p-2f,
        0x1.1d967cp-2f, 0x1.21f1c4p-2f, 0x1.2656e8p-2f, 0x1.2ac5fp-2f, 0x1.2f3ee2p-2f, 0x1.33c1c4p-2f,
        0x1.384e9cp-2f, 0x1.3ce57p-2f, 0x1.418644p-2f, 0x1.463122p-2f, 0x1.4ae612p-2f, 0x1.4fa514p-2f,
        0x1.546e32p-2f, 0x1.594172p-2f, 0x1.5e1ed4p-2f, 0x1.630666p-2f, 0x1.67f834p-2f, 0x1.6cf432p-2f,
        0x1.71fa72p-2f, 0x1.770af6p-2f, 0x1.7c25c6p-2f, 0x1.814ae4p-2f, 0x1.867a56p-2f, 0x1.8bb42ep-2f,
        0x1.90f866p-2f, 0x1.964708p-2f, 0x1.9ba014p-2f, 0x1.a10396p-2f, 0x1.a6719ap-2f, 0x1.abea16p-2f,
        0x1.b16d16p-2f, 0x1.b6faa8p-2f, 0x1.bc92ccp-2f, 0x1.c23582p-2f, 0x1.c7e2d4p-2f, 0x1.cd9acep-2f,
        0x1.d35d72p-2f, 0x1.d92abcp-2f, 0x1.df02bcp-2f, 0x1.e4e57ap-2f, 0x1.ead2fp-2f, 0x1.f0cb2ap-2f,
        0x1.f6ce32p-2f, 0x1.fcdc06p-2f, 0x1.017a5cp-1f, 0x1.048c1cp-1f, 0x1.07a35p-1f, 0x1.0abff4p-1f,
        0x1.0de212p-1f, 0x1.1109a4p-1f, 0x1.1436b2p-1f, 0x1.17693ap-1f, 0x1.1aa144p-1f, 0x1.1dded2p-1f,
        0x1.2121e6p-1f, 0x1.246a8p-1f, 0x1.27b8a6p-1f, 0x1.2b0c5ap-1f, 0x1.2e659ep-1f, 0x1.31c474p-1f,
        0x1.3528e2p-1f, 0x1.3892e6p-1f, 0x1.3c0286p-1f, 0x1.3f77c4p-1f, 0x1.42f2ap-1f, 0x1.46732p-1f,
        0x1.49f948p-1f, 0x1.4d8514p-1f, 0x1.511686p-1f, 0x1.54adaep-1f, 0x1.584a8p-1f, 0x1.5bed06p-1f,
        0x1.5f954p-1f, 0x1.634332p-1f, 0x1.66f6e2p-1f, 0x1.6ab048p-1f, 0x1.6e6f6ap-1f, 0x1.72345p-1f,
        0x1.75fefcp-1f, 0x1.79cf6ep-1f, 0x1.7da5a6p-1f, 0x1.8181aap-1f, 0x1.85638p-1f, 0x1.894b28p-1f,
        0x1.8d389cp-1f, 0x1.912be4p-1f, 0x1.952506p-1f, 0x1.992404p-1f, 0x1.9d28dcp-1f, 0x1.a13396p-1f,
        0x1.a54434p-1f, 0x1.a95ab2p-1f, 0x1.ad7716p-1f, 0x1.b19966p-1f, 0x1.b5c19ep-1f, 0x1.b9efc8p-1f,
        0x1.be23dcp-1f, 0x1.c25ddep-1f, 0x1.c69dep-1f, 0x1.cae3dcp-1f, 0x1.cf2fc8p-1f, 0x1.d381bap-1f,
        0x1.d7d99ap-1f, 0x1.dc378cp-1f, 0x1.e09b76p-1f, 0x1.e5056ep-1f, 0x1.e9755cp-1f, 0x1.edeb66p-1f,
        0x1.f26772p-1f, 0x1.f6e998p-1f, 0x1.fb71c2p-1f, 0x1p+0f
    },
    {
        0, 0x1.3e4568p-12f, 0x1.3e4568p-11f, 0x1.dd681cp-11f, 0x1.3e4568p-10f, 0x1.8dd6c2p-10f,
        0x1.dd681cp-10f, 0x1.167cbap-9f, 0x1.3e4568p-9f, 0x1.660e16p-9f, 0x1.8dd6c2p-9f, 0x1.b6a31ap-9f,
        0x1.e1e328p-9f, 0x1.07c38ap-8f, 0x1.1fcc2cp-8f, 0x1.390ff4p-8f, 0x1.53936ap-8f, 0x1.6f5adap-8f,
        0x1.8c6a96p-8f, 0x1.aac6c2p-8f, 0x1.ca7384p-8f, 0x1.eb74ep-8f, 0x1.06e76ep-7f, 0x1.18c2a2p-7f,
        0x1.2b4e06p-7f, 0x1.3e8b7ep-7f, 0x1.527cd8p-7f, 0x1.6723eep-7f, 0x1.7c828cp-7f, 0x1.929a88p-7f,
        0x1.a96d8cp-7f, 0x1.c0fd62p-7f, 0x1.d94bc2p-7f, 0x1.f25a42p-7f, 0x1.06155p-6f, 0x1.135f42p-6f,
        0x1.210bb2p-6f, 0x1.2f1b86p-6f, 0x1.3d8f86p-6f, 0x1.4c687p-6f, 0x1.5ba706p-6f, 0x1.6b4c06p-6f,
        0x1.7b5842p-6f, 0x1.8bcc78p-6f, 0x1.9ca95ap-6f, 0x1.adefaap-6f, 0x1.bfa024p-6f, 0x1.d1bb78p-6f,
        0x1.e4426p-6f, 0x1.f7358ap-6f, 0x1.054ad4p-5f, 0x1.0f31b8p-5f, 0x1.194fc8p-5f, 0x1.23a562p-5f,
        0x1.2e32c4p-5f, 0x1.38f85cp-5f, 0x1.43f676p-5f, 0x1.4f2d64p-5f, 0x1.5a9d78p-5f, 0x1.664702p-5f,
        0x1.722a5ap-5f, 0x1.7e47cap-5f, 0x1.8a9fa4p-5f, 0x1.973236p-5f, 0x1.a3ffep-5f, 0x1.b108dp-5f,
        0x1.be4d6ep-5f, 0x1.cbcdfep-5f, 0x1.d98ac6p-5f, 0x1.e78422p-5f, 0x1.f5ba58p-5f, 0x1.0216cep-4f,
        0x1.096f2ep-4f, 0x1.10e662p-4f, 0x1.187c94p-4f, 0x1.2031ecp-4f, 0x1.280688p-4f, 0x1.2ffa92p-4f,
        0x1.380e2cp-4f, 0x1.404176p-4f, 0x1.489496p-4f, 0x1.5107aep-4f, 0x1.599ae4p-4f, 0x1.624e5p-4f,
        0x1.6b2226p-4f, 0x1.74167ap-4f, 0x1.7d2b6ap-4f, 0x1.866126p-4f, 0x1.8fb7c2p-4f, 0x1.992f7p-4f,
        0x1.a2c83ap-4f, 0x1.ac825cp-4f, 0x1.b65dd8p-4f, 0x1.c05afp-4f, 0x1.ca79a8p-4f, 0x1.d4ba34p-4f,
        0x1.df1cap-4f, 0x1.e9a126p-4f, 0x1.f447d4p-4f, 0x1.ff10cp-4f, 0x1.04fe1p-3f, 0x1.0a8506p-3f,
        0x1.101d4cp-3f, 0x1.15c6f4p-3f, 0x1.1b820ap-3f, 0x1.214ea8p-3f, 0x1.272cd6p-3f, 0x1.2d1cap-3f,
        0x1.331e22p-3f, 0x1.393156p-3f, 0x1.3f566p-3f, 0x1.458d44p-3f, 0x1.4bd616p-3f, 0x1.5230dap-3f,
        0x1.589da6p-3f, 0x1.5f1c84p-3f, 0x1.65ad9p-3f, 0x1.6c50c2p-3f, 0x1.73063ap-3f, 0x1.79ce0ap-3f,
        0x1.80a82cp-3f, 0x1.8794cp-3f, 0x1.8e93cap-3f, 0x1.95a55cp-3f, 0x1.9cc982p-3f, 0x1.a4004cp-3f,
        0x1.ab49cap-3f, 0x1.b2a606p-3f, 0x1.ba1514p-3f, 0x1.c196f6p-3f, 0x1.c92bc2p-3f, 0x1.d0d37ep-3f,
        0x1.d88e4p-3f, 0x1.e05c1ap-3f, 0x1.e83d0ep-3f, 0x1.f03122p-3f, 0x1.f8386ep-3f, 0x1.002984p-2f,
        0x1.04407ap-2f, 0x1.08611ep-2f, 0x1.0c8b78p-2f, 0x1.10bf8ap-2f, 0x1.14fd66p-2f, 0x1.194508p-2f,
        0x1.1d967cp-2f, 0x1.21f1c4p-2f, 0x1.2656e8p-2f, 0x1.2ac5fp-2f, 0x1.2f3ee2p-2f, 0x1.33c1c4p-2f,
        0x1.384e9cp-2f, 0x1.3ce57p-2f, 0x1.418644p-2f, 0x1.463122p-2f, 0x1.4ae612p-2f, 0x1.4fa514p-2f,
        0x1.546e32p-2f, 0x1.594172p-2f, 0x1.5e1ed4p-2f, 0x1.630666p-2f, 0x1.67f834p-2f, 0x1.6cf432p-2f,
        0x1.71fa72p-2f, 0x1.770af6p-2f, 0x1.7c25c6p-2f, 0x1.814ae4p-2f, 0x1.867a56p-2f, 0x1.8bb42ep-2f,
        0x1.90f866p-2f, 0x1.964708p-2f, 0x1.9ba014p-2f, 0x1.a10396p-2f, 0x1.a6719ap-2f, 0x1.abea16p-2f,
        0x1.b16d16p-2f, 0x1.b6faa8p-2f, 0x1.bc92ccp-2f, 0x1.c23582p-2f, 0x1.c7e2d4p-2f, 0x1.cd9acep-2f,
        0x1.d35d72p-2f, 0x1.d92abcp-2f, 0x1.df02bcp-2f, 0x1.e4e57ap-2f, 0x1.ead2fp-2f, 0x1.f0cb2ap-2f,
        0x1.f6ce32p-2f, 0x1.fcdc06p-2f, 0x1.017a5cp-1f, 0x1.048c1cp-1f, 0x1.07a35p-1f, 0x1.0abff4p-1f,
        0x1.0de21p-1f, 0x1.1109a2p-1f, 0x1.1436bp-1f, 0x1.176938p-1f, 0x1.1aa144p-1f, 0x1.1ddedp-1f,
        0x1.2121ep-1f, 0x1.246a7cp-1f, 0x1.27b8a4p-1f, 0x1.2b0c56p-1f, 0x1.2e659ap-1f, 0x1.31c47p-1f,
        0x1.3528dcp-1f, 0x1.3892e2p-1f, 0x1.3c0282p-1f, 0x1.3f77cp-1f, 0x1.42f29cp-1f, 0x1.46732p-1f,
        0x1.49f94p-1f, 0x1.4d850cp-1f, 0x1.511686p-1f, 0x1.54ada8p-1f, 0x1.584a7cp-1f, 0x1.5bedp-1f,
        0x1.5f954p-1f, 0x1.634332p-1f, 0x1.66f6dcp-1f, 0x1.6ab042p-1f, 0x1.6e6f64p-1f, 0x1.72344ep-1f,
        0x1.75fefap-1f, 0x1.79cf6ap-1f, 0x1.7da5a2p-1f, 0x1.8181a4p-1f, 0x1.85638p-1f, 0x1.894b1ep-1f,
        0x1.8d389p-1f, 0x1.912be4p-1f, 0x1.952504p-1f, 0x1.992402p-1f, 0x1.9d28d8p-1f, 0x1.a13392p-1f,
        0x1.a5442ep-1f, 0x1.a95aaep-1f, 0x1.ad771p-1f, 0x1.b1996p-1f, 0x1.b5c19cp-1f, 0x1.b9efc2p-1f,
        0x1.be23d4p-1f, 0x1.c25ddcp-1f, 0x1.c69dep-1f, 0x1.cae3d2p-1f, 0x1.cf2fc8p-1f, 0x1.d381aep-1f,
        0x1.d7d99ap-1f, 0x1.dc378p-1f, 0x1.e09b76p-1f, 0x1.e5055ep-1f, 0x1.e9755cp-1f, 0x1.edeb64p-1f,
        0x1.f26772p-1f, 0x1.f6e98ep-1f, 0x1.fb71c2p-1f, 0x1p+0f
    },
};
/* clang-format on */

ET_INLINE vpixel srgb_decode(const et_format_info *format, vwords words, et_unorm_rule rule)
{
    vpixel pixel;
    ET_UNROLL
    for (int channel = 0; channel < 3; channel++)
        pixel.channel[channel] =
            vec_gather(SRGB_DECODED[rule == ET_UNORM_D3D11], channel_code(format, channel, &words));
    pixel.channel[3] = channel_decode(format, 3, &words, rule);
    return pixel;
}

/* In codes. Over every float from 0 to 1, the estimate is within half of this of the formula. */
#define SRGB_ESTIMATE_MARGIN 0x1p-11f

/* 255 * linear_to_srgb(linear), for a value from 0 to 1. */
ET_INLINE vfloat srgb_estimate(vfloat linear)
{
    static const float fit[] = {-14.9383285f, 32.004051f,   369.811735f, -285.81657f,
                                292.361329f,  -212.615563f, 91.5313253f, -17.3380268f};
    return vec_select(vec_less_equal(linear, vec_splat(0.0031308f)), linear * (12.92f * 255),
                      vec_polynomial(vec_sqrt(vec_sqrt(linear)), fit, 8));
}

/* False if a code is in doubt. */
ET_INLINE bool srgb_try_encode(const et_format_info *format, const vpixel *pixel, et_conversion conversion,
                               vwords *words)
{
    vfloat distance = vec_splat(0);
    *words = (vwords){{{0}}};
    ET_UNROLL
    for (int channel = 0; channel < 3; channel++) {
        const vfloat estimate = srgb_estimate(vec_clamp(pixel->channel[channel], 0, 1));
        const vint code = vec_round(estimate);
        distance = vec_max(distance, vec_abs(estimate - vec_from_int(code)));
        words_insert(words, format, channel, code);
    }
    words_insert(words, format, 3, channel_encode(format, 3, pixel->channel[3], conversion));
    return mask_all(vec_less(distance, vec_splat(0.5f - SRGB_ESTIMATE_MARGIN)));
}

#endif
