/* Names the mistake behind a buffer that failed. */
#ifndef ET_CHECK_DIAGNOSE_DIAGNOSE_H
#define ET_CHECK_DIAGNOSE_DIAGNOSE_H

#include "check/verify/judge.h"

/* Fills the diagnosis of each buffer that failed, among the `judged` outputs of one pass. `given` has the
 * bounds on which they were judged, and `judgements` and `results` have one for every buffer. The caller
 * holds the C locale. */
et_status et_diagnose(const et_ranges *given, et_buffer_set judged, const et_judgement *judgements,
                      et_buffer_result *results, et_error *error);

#endif
