/* How PoCL divides a function into regions, each a loop over the work-items, and what memory is
 * touched around each block. */
#ifndef SPVL_REGIONS_H
#define SPVL_REGIONS_H

#include "analysis/cfg.h"
#include "analysis/effects.h"

enum { REGION_ENDS = IMAGES * 2 };

/* Each array has an entry for each block. */
typedef struct Regions {
    const Cfg *cfg;
    uint32_t *numbers;     /* equal for a definition and its use if no region ends between them */
    uint8_t *read;         /* Memory */
    uint8_t *from_here_on; /* the Memory written, and REGION_ENDS */
    uint8_t *by_then; /* the Memory that may be written before it, its own instructions aside */
} Regions;

/* `by_callers` is what may be written before and after the function runs. */
Regions find_regions(Module *m, const Function *function, Memory by_callers);

#endif
