/* What the files that try wrong answers on a buffer's ranges share. */
#ifndef ET_CHECK_VERIFY_DOUBT_H
#define ET_CHECK_VERIFY_DOUBT_H

#include "check/verify/judge.h"

enum {
    EVIDENCE_PER_DOUBT = 2, /* pixels of evidence for each that is vague or may fail */
    ROW_PHASES = 31         /* a prime, so that a sample of rows does not follow the tiles of the noise */
};

typedef struct assessment {
    const et_ranges *ranges;
    et_buffer buffer;
    const char *name;
    const et_judgement *judgement;
    /* A buffer that is judged from the scene has no bounds. Its own values, which are legal, stand in. */
    et_judging truth;
    bool has_bounds;
    et_doubt *doubt;
    et_error *error;
} assessment;

/* Wrong answers are tried on a few evenly spread rows at a time, since the first few usually settle it. */
typedef struct row_sample {
    et_rect rows[ET_MAX_SIDE / ROW_PHASES + 1];
    et_regions regions;
    int phase;
} row_sample;

/* False once every row has been visited. */
bool et_next_rows(row_sample *sample, et_size size);

/* Always returns ET_OK. */
et_status et_raise_doubt(const assessment *of, et_doubt_kind kind, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
/* Counts the evidence against an image, until it exceeds `enough`. The image may be smaller than the buffer.
 */
et_status et_doubt_image(const assessment *of, const et_image *wrong, size_t enough, et_tally *evidence);
bool et_is_convincing(const et_tally *against, size_t budget);

/* doubt_draws.c */
et_status et_doubt_unchanged_target(const assessment *of);
et_status et_doubt_uniforms(const assessment *of);

#endif
