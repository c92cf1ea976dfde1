/* The one scan that every module pays for: it checks framing, notes where each id is defined and
 * threads the instructions of each opcode into a list. */
#include "ir/reader.h"

#include <string.h>

enum { CHECKED_IDS = 4 };

/* The careful checks, for an instruction that the quick ones could not clear. */
static void check_inst(const Module *m, const Inst *inst)
{
    const OpInfo *info = opcode_info(op(inst));
    uint32_t at = offset_of(m, inst), length = word_count(inst);
    if (!length)
        malformed(m, inst, "has a word count of zero");
    if (length > m->size - at)
        malformed(m, inst, "runs past the end: the module is truncated");
    if (length < info->min_words)
        malformed(m, inst, "has too few operands");
    for (uint32_t i = 1; i <= info->leading_ids && i < length; i++) {
        if (word(inst, i) >= m->bound)
            malformed(m, inst, "has an id that is not below the module's id bound");
    }
    if (info->result_at && !word(inst, info->result_at))
        malformed(m, inst, "defines id 0");
    if (info->result_at && is_defined(m, word(inst, info->result_at)))
        malformed(m, inst, "defines an id that is already defined");
}

/* Two words at a time, without a branch: one that is past the last id borrows into its top bit,
 * unless that is set already. */
static uint64_t ids_out_of_bound(const uint32_t *words, uint64_t id_bits, uint64_t last_ids)
{
    uint64_t pair;
    memcpy(&pair, words, sizeof pair);
    return (pair | (last_ids - pair)) & id_bits;
}

/* A load of its own saves a shift, and each step of the scan waits for the length. */
static size_t half_of(const uint32_t *head, size_t index)
{
    uint16_t half;
    memcpy(&half, (const char *)head + index * sizeof half, sizeof half);
    return half;
}

/* A head starts as the last link of its own list, so an empty list is no special case. */
static inline void add_link(Link *links, size_t list, size_t link, size_t at)
{
    links[link] = (Link){(uint32_t)at, 0};
    links[links[list].offset].next = (uint32_t)link;
    links[list].offset = (uint32_t)link;
}

/* Takes the instructions that end by `end`, until one needs a closer look. */
static size_t scan_quickly(Module *m, size_t at, size_t end)
{
    const uint64_t last_ids = pair_key(m->bound - 1, m->bound - 1);
    const Inst **defs = m->defs;
    Link *links = m->links;
    size_t link = m->link_count;
    const uint32_t *inst = m->words + at;
    for (;; link++) {
        size_t opcode = half_of(inst, 0), length = half_of(inst, 1);
        if (opcode >= CORE_OPCODES || at + length > end)
            break;
        const Framing *framing = &core_framing[opcode];
        /* An instruction with no result defines id -1, which spares an unpredictable branch. */
        int64_t id = inst[framing->result_at] | framing->no_result;
        if (length < framing->min_words ||
            ids_out_of_bound(inst + 1, framing->id_bits[0], last_ids) |
                ids_out_of_bound(inst + 3, framing->id_bits[1], last_ids) ||
            defs[id] != UNDEFINED)
            break;
        defs[id] = (const Inst *)inst;
        defs[-1] = UNDEFINED;
        add_link(links, opcode, link, at);
        at += length;
        inst += length;
    }
    m->link_count = (uint32_t)link;
    return at;
}

static size_t scan_carefully(Module *m, size_t at)
{
    const Inst *inst = inst_at(m, (uint32_t)at);
    check_inst(m, inst);
    uint32_t result_at = opcode_info(op(inst))->result_at;
    if (result_at)
        m->defs[word(inst, result_at)] = inst;
    add_link(m->links, MIN(op(inst), VENDOR_OPS), m->link_count++, at);
    return at + word_count(inst);
}

static void scan(Module *m)
{
    /* Real instructions take over 3 words on average. */
    size_t capacity = FIRST_LINK + m->size / 3;
    m->links = arena_alloc(&m->version_arena, capacity * sizeof(Link));
    for (uint32_t list = 0; list < FIRST_LINK; list++)
        m->links[list] = (Link){list, 0};
    m->link_count = FIRST_LINK;
    m->defs[0] = NULL; /* so that defining id 0 looks like defining it again */
    for (size_t at = HEADER_WORDS; at < m->size;) {
        if (m->link_count == capacity) {
            capacity += m->size - at;
            m->links = memcpy(arena_alloc(&m->version_arena, capacity * sizeof(Link)), m->links,
                              m->link_count * sizeof(Link));
        }
        size_t room = capacity - m->link_count - 1;
        at = scan_quickly(m, at, MIN(at + room, m->size - CHECKED_IDS));
        at = scan_carefully(m, at);
    }
    m->defs[0] = UNDEFINED;
    arena_return(&m->version_arena, m->links + m->link_count, m->links + capacity);
}

/* An opcode newer than our headers may define ids. They are the ones that nothing else defines. */
static void guess_unknown_results(Module *m)
{
    FOR_EACH_OP (inst, m, VENDOR_OPS) {
        for (uint32_t i = 1; !is_known_opcode(op(inst)) && i < MIN(word_count(inst), 3); i++) {
            Id id = word(inst, i);
            if (id && id < m->bound && !is_defined(m, id)) {
                m->defs[id] = inst;
                break;
            }
        }
    }
}

static void find_functions(Module *m)
{
    uint32_t end = first_link(m, SpvOpFunctionEnd), last_end = 0;
    for (uint32_t begin = first_link(m, SpvOpFunction); begin; begin = m->links[begin].next) {
        if (begin < last_end)
            malformed(m, linked_inst(m, begin), "is inside another function");
        if (!end)
            malformed(m, linked_inst(m, begin), "has no OpFunctionEnd: the module is truncated");
        if (end < begin)
            break;
        uint32_t entry = begin;
        while (entry != end && op(linked_inst(m, entry)) != SpvOpLabel)
            entry++;
        PUSH(&m->version_arena, m->functions,
             (Function){linked_inst(m, begin), entry != end ? linked_inst(m, entry) : NULL,
                        linked_inst(m, end), entry, end});
        last_end = end;
        end = m->links[end].next;
    }
    if (end)
        malformed(m, linked_inst(m, end), "ends no function");
}

/* A module cut between two instructions is well framed, but misses something that it names. */
static void check_complete(const Module *m)
{
    if (!has_op(m, SpvOpMemoryModel))
        fail(m->failure, SPVL_MALFORMED, m->size, "no OpMemoryModel: is the module truncated?");
    bool has_use = has_op(m, SpvOpEntryPoint) || m->functions.count;
    FOR_EACH_OP (capability, m, SpvOpCapability)
        has_use |= word(capability, CAPABILITY_CAPABILITY) == SpvCapabilityLinkage;
    if (!has_use)
        fail(m->failure, SPVL_MALFORMED, m->size,
             "no entry point or linkage: is the module truncated?");
    FOR_EACH_OP (entry, m, SpvOpEntryPoint) {
        if (op(def(m, word(entry, ENTRY_POINT_ENTRY_POINT))) != SpvOpFunction)
            malformed(m, entry, "names a function that is missing: is the module truncated?");
    }
    FOR_EACH_OP (call, m, SpvOpFunctionCall) {
        if (op(def(m, word(call, FUNCTION_CALL_FUNCTION))) != SpvOpFunction)
            malformed(m, call, "calls a function that is missing: is the module truncated?");
    }
}

void index_module(Module *m)
{
    arena_clear(&m->version_arena);
    memset(&m->cache, 0, sizeof m->cache);
    memset(&m->functions, 0, sizeof m->functions);
    m->recent_function = NULL;

    m->bound = m->first_new_id = m->words[BOUND_WORD];
    reserve_defs(m, 0, likely_bound(m));
    scan(m);
    guess_unknown_results(m);
    find_functions(m);
    check_complete(m);

    m->memory_model = linked_inst(m, first_link(m, SpvOpMemoryModel));
    m->pointer_width =
        word(m->memory_model, MEMORY_MODEL_ADDRESSING_MODEL) == SpvAddressingModelPhysical32 ? 32
                                                                                             : 64;
    m->opencl_set = MAX_ID_BOUND;
    FOR_EACH_OP (import, m, SpvOpExtInstImport) {
        if (!strcmp(string_at(m, import, EXT_INST_IMPORT_NAME), "OpenCL.std") &&
            m->opencl_set == MAX_ID_BOUND)
            m->opencl_set = word(import, EXT_INST_IMPORT_RESULT);
    }
}
