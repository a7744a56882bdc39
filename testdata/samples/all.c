/* The samples that can share one unit, so that each toolchain is tried on them in one run. */
#include "bias.c"
#include "calls.c"
#include "forms.c"
#include "insns.c"
#include "outline.c"
#include "spill.c"
