/* Finds, for each vector of a block's pixels, the taps that may be hidden. ssao_sieve.c has the proof. */
#ifndef ET_PASS_SSAO_SIEVE_H
#define ET_PASS_SSAO_SIEVE_H

#include "pass/ssao/ssao_groups.h"

typedef struct tap_sieve {
    tap_space space;
    window_table windows;
} tap_sieve;

/* Takes out of each grouped vector's set the taps that are in the clear. */
void ET_VARIANT(et_sieve_taps)(const tap_sieve *self, const grouped_block *grouped, tap_batch *batch);

#endif
