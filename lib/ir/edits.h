/* Changes to a module, recorded now and applied together by commit(). Until then every query
 * sees the old instructions, and def() also knows the new ones that have new ids. */
#ifndef SPVL_EDITS_H
#define SPVL_EDITS_H

#include "ir/module.h"

/* The order of what is inserted in front of one instruction. */
typedef enum { RANK_VARIABLES, RANK_AFTER_PREVIOUS, RANK_BEFORE, RANK_REPLACEMENT } Rank;

typedef struct Pending {
    struct Pending *next;
    uint32_t words[];
} Pending;

/* New instructions that go in front of the word at `offset`, and perhaps take its place. */
typedef struct Splice {
    uint32_t offset, removed_words;
    Rank rank;
    uint32_t age; /* how many were made before it */
    Id tail;      /* the last block that the builder started in it */
    Pending *first, *last;
} Splice;

/* Splices are written by place, then rank, then age. */
static inline uint64_t splice_order(const Splice *splice)
{
    return pair_key(splice->offset << 2 | splice->rank, splice->age);
}

/* Where the next instruction goes. A plain value, so it can be saved and restored. */
typedef struct Cursor {
    uint32_t offset;
    Rank rank;
    Splice *splice; /* made on first use */
    Id label;       /* of the block that it is in, if the builder started that */
    Inst *newest;   /* the last instruction here, if nothing else can know its id yet */
} Cursor;

/* What becomes of the names and decorations of an id. A receiver of 0 drops them. */
typedef enum { KEEP_ALL, MOVE_ALL, MOVE_NAMES, COPY_ALL, DROP_FAST_MATH } AnnotationTransfer;

typedef struct Edits {
    Cursor cursor;
    VECTOR(Splice *) splices;
    uint64_t added_words;
    uint32_t version;
    IdMap is_replaced, substitutes;
    Numbers substituted;    /* the ids that have one */
    IdMap transfers;        /* the receiver, then 3 bits of AnnotationTransfer */
    bool unsettles_globals; /* a substitute may repeat a type, or come after a use */
    bool splits_blocks;
    IdMap is_retired;      /* the global variables that are gone with no substitute */
    Numbers interface;     /* the variables to list */
    HashMap features;      /* whether each was added or dropped */
    HashMap is_listed;     /* in `interface` */
    HashMap copies;        /* by offset: the splice, from 1, that edit_operands() made */
    HashMap prologue_ends; /* by function id */
} Edits;

Edits *begin_edits(Module *m);

static inline Edits *edits(Module *m)
{
    return m->cache.edits ? m->cache.edits : begin_edits(m);
}

Id new_id(Module *m);

void cursor_at(Module *m, uint32_t offset, Rank rank);
void cursor_before(Module *m, const Inst *inst);
void cursor_after(Module *m, const Inst *inst);
/* After the variables of the first block, which comes before every other instruction. */
void cursor_at_prologue(Module *m, const Function *function);

/* Adds an instruction at a cursor. The caller fills in its words after the first. */
uint32_t *insert_at(Module *m, Cursor *cursor, uint32_t opcode, uint32_t length);
/* The same for one that ends in the string `base` + `suffix`, from word `at` on. */
uint32_t *insert_string(Module *m, Cursor *cursor, uint32_t opcode, uint32_t at, const char *base,
                        const char *suffix);
/* Lets def() find a finished new instruction. */
void define(Module *m, Id id, const uint32_t *words);

/* Removes the words alone: whoever calls it defines the result again, or retires it. */
void remove_inst(Module *m, const Inst *inst);
/* Removes an instruction whose result has no users left, with its names, decorations and listings.
 */
void retire_inst(Module *m, const Inst *inst);
/* A copy, `length` words long, that takes the place of `inst`. At most once for each. */
uint32_t *edit_inst(Module *m, const Inst *inst, uint32_t length);

/* The same for a change of operands, which may be asked for several times. */
uint32_t *edit_operands(Module *m, const Inst *inst);

/* Removes `inst` from its function, and gives its users `value`. The cursor must be where `inst`
 * was. */
void replace_inst(Module *m, const Inst *inst, Id value);

/* Replaces a type, constant or variable throughout the module with one that is not made from it.
 * Types that become duplicates are merged. Does nothing and returns false if an instruction that
 * we cannot read may use it, or if it is a pointer type with a forward declaration. */
bool replace_global(Module *m, Id old, Id substitute);

void transfer_annotations(Module *m, Id id, AnnotationTransfer transfer, Id receiver);

/* Has each entry point list a global variable, if it must: if the edits make its call tree use it.
 */
void list_in_interfaces(Module *m, Id variable);

/* Has each entry point list exactly once each global variable that it uses and must list. Returns
 * the offsets of those that changed. It must be the only edit of its commit. */
Numbers complete_interfaces(Module *m);

/* Writes and indexes the edited module, if there are edits. Every pointer into the old one dies. */
bool commit(Module *m);
void discard_edits(Module *m);

#endif
