#include "core/vectors.h"

#include "support/test.h"

static void run_on_this_cpu(vector_test *const variants[ET_ISA_COUNT])
{
    for (et_isa isa = ET_ISA_SCALAR; isa < ET_ISA_COUNT; isa++)
        if (et_isa_available(isa))
            variants[isa]();
}

TEST(fma_floor_and_round_equal_libm)
{
    run_on_this_cpu((vector_test *const[ET_ISA_COUNT])ET_EXACT_VARIANTS(check_arithmetic));
}

TEST(every_format_stores_and_loads_as_the_scalar_codec)
{
    run_on_this_cpu((vector_test *const[ET_ISA_COUNT])ET_EXACT_VARIANTS(check_codecs));
}

TEST(srgb_shortcuts_equal_the_curves)
{
    run_on_this_cpu((vector_test *const[ET_ISA_COUNT])ET_EXACT_VARIANTS(check_srgb));
}
