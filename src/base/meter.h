/* A count of what users' shaders have executed, which does not depend on the machine or the threads. */
#ifndef ET_BASE_METER_H
#define ET_BASE_METER_H

#include "base/context.h"

/* A step is one instruction on one lane. Not for use inside tasks. */
void et_context_add_steps(et_context *context, double steps);
double et_context_steps(const et_context *context);

#endif
