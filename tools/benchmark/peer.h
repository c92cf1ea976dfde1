#ifndef SPVL_PEER_H
#define SPVL_PEER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C"
#endif
    bool
    load_and_save(const uint32_t *words, size_t count);

#endif
