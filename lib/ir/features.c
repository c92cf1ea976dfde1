#include "ir/features.h"
#include "ir/edits.h"

typedef enum { ADD = 1, DROP } Request;

static bool is_capability(const Inst *inst, uint32_t capability)
{
    return word(inst, CAPABILITY_CAPABILITY) == capability;
}

static bool is_extension(const Module *m, const Inst *inst, const char *name)
{
    return !strcmp(string_at(m, inst, EXTENSION_NAME), name);
}

bool has_capability(const Module *m, uint32_t capability)
{
    FOR_EACH_OP (inst, m, SpvOpCapability) {
        if (is_capability(inst, capability))
            return true;
    }
    return false;
}

bool has_extension(const Module *m, const char *name)
{
    FOR_EACH_OP (inst, m, SpvOpExtension) {
        if (is_extension(m, inst, name))
            return true;
    }
    return false;
}

/* Above every capability. */
static uint64_t extension_key(const char *name)
{
    uint64_t key = 0;
    for (; *name; name++)
        key = scramble(key + (unsigned char)*name);
    return key | UINT64_C(1) << 63;
}

static bool is_first_request(Module *m, uint64_t feature, Request request)
{
    HashMap *requests = &edits(m)->features;
    uint32_t earlier = hash_get(requests, feature);
    ASSERT(!earlier || earlier == request);
    if (!earlier)
        hash_set(&m->version_arena, requests, feature, request);
    return !earlier;
}

void add_capability(Module *m, uint32_t capability)
{
    if (is_first_request(m, capability, ADD) && !has_capability(m, capability)) {
        Cursor cursor = {.offset = HEADER_WORDS, .rank = RANK_VARIABLES};
        insert_at(m, &cursor, SpvOpCapability, 2)[CAPABILITY_CAPABILITY] = capability;
    }
}

void drop_capability(Module *m, uint32_t capability)
{
    if (!is_first_request(m, capability, DROP))
        return;
    FOR_EACH_OP (inst, m, SpvOpCapability) {
        if (is_capability(inst, capability))
            remove_inst(m, inst);
    }
}

void add_extension(Module *m, const char *name)
{
    if (is_first_request(m, extension_key(name), ADD) && !has_extension(m, name)) {
        uint32_t import = first_link(m, SpvOpExtInstImport);
        const Inst *next = import ? linked_inst(m, import) : m->memory_model;
        Cursor cursor = {.offset = offset_of(m, next), .rank = RANK_VARIABLES};
        insert_string(m, &cursor, SpvOpExtension, EXTENSION_NAME, name, "");
    }
}

void drop_extension(Module *m, const char *name)
{
    if (!is_first_request(m, extension_key(name), DROP))
        return;
    FOR_EACH_OP (inst, m, SpvOpExtension) {
        if (is_extension(m, inst, name))
            remove_inst(m, inst);
    }
}
