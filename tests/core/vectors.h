#ifndef TESTS_CORE_VECTORS_H
#define TESTS_CORE_VECTORS_H

#include "lane/variant.h"

/* Registration runs on every CPU, so it must not be compiled for a wider one: vectors_table.c does it. */
typedef void vector_test(void);
ET_DECLARE_VARIANTS(vector_test, check_arithmetic);
ET_DECLARE_VARIANTS(vector_test, check_codecs);
ET_DECLARE_VARIANTS(vector_test, check_srgb);

#endif
