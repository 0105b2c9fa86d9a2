/* A loaded program, and the memory in which it runs. Nothing here touches Python.
 *
 *     | slots, with room for groups | registers and constants | heap |
 *
 * The interpreter never explains a fault. It gives up, and generated Python runs the step again. */
#pragma once

#include <setjmp.h>
#include <stddef.h>
#include <string.h>

#include "code.h"
#include "value.h"

/* The engine's slots, as in runtime/layout.py. */
enum {
    ASK,
    RANDOM,
    FUEL,
    WHERE,
    RESULT = 5,
    ACTIVE,
    TURNS = 8,
    SCORES = 13,
    EMPTIED,
    SPARE,
    FORMED = 18,
    NAMES,
    BOX
};
enum { GROUP_HOME = 1, GROUP_FIELDS };
/* Lists inside lists, calls inside calls, and the cells that a workspace and a state may have. */
enum { MOST_NESTING = 1000, MOST_CALLS = 450, MOST_CELLS = 1 << 20, MOST_KEPT = 1 << 12 };

typedef struct {
    int32_t rank, owner, is_ordered, is_stack;
} Place;

/* What is known of each Python object. `start` is where its code is, if it has any. */
typedef struct {
    int32_t start, is_in_action, is_after_turn;
} Entry;

typedef struct {
    uint32_t *code;
    Entry *entries;
    Place *places;
    /* For each rule: the entry that carries it out, and whether its actions may read alike. */
    struct Rule {
        int32_t entry, is_numbered;
    } *rules;
    int32_t *faces, *card_variables;
    /* A byte for each point that coverage counts, which is set when the point is reached. */
    char *marks;
    uint32_t code_size, entry_count, rule_count, card_count, card_variable_count, point_count;
    uint32_t players, listed_from, listed_count, groups_from, group_size, slot_room;
    /* All that comes before the heap. An instruction can name the first `named_cells`. */
    Value *image;
    uint32_t named_cells, heap_from;
    Value bits[MOST_CARDS], first_copies, last_copies;
    struct {
        long long fuel, number, list_items, nested_items, text_length, actions, decisions;
    } limits;
} Program;

typedef struct {
    Value *at;
    size_t size, room;
} Buffer;

/* A state in one piece: this, its slots, its heap, and the zone of each card. */
typedef struct {
    uint32_t slot_count, heap_size;
    /* The size of the heap when its dead lists were last thrown out. */
    uint32_t kept;
    /* The entry that lists the actions, and the seat that decides, or -1. */
    int32_t question, seat;
    uint8_t is_over, is_mid_action;
} Header;

enum { MEMO_ARGUMENTS = 6, MEMO_SIZE = 1 << 12 };
typedef struct {
    uint32_t function;
    /* The run in which it holds, or 0 if it holds for good. */
    uint64_t run;
    Value result, arguments[MEMO_ARGUMENTS];
} Memo;

typedef struct {
    const Program *program;
    Value *cells;
    uint32_t top, capacity;
    Header header;
    int64_t fuel;
    /* Each offer is a list of an action's values, with the rule in place of its tag. */
    Buffer stack, offers, flat, scratch;
    Memo *memos;
    uint64_t runs;
    /* Set while the cards that leave hidden zones are noted. */
    struct Watch *watch;
    uint16_t where[MOST_CARDS];
    jmp_buf way_out;
} Workspace;

/* memory.c */
typedef void Job(Workspace *w, void *data);
bool open_workspace(Workspace *w, const Program *program);
void close_workspace(Workspace *w);
bool attempt(Workspace *w, Job *job, void *data);
_Noreturn void give_up(Workspace *w);
_Noreturn void out_of_room(Workspace *w);
void widen(Workspace *w, Buffer *buffer);
void flatten(Workspace *w, Value value, int depth);
void compact(Workspace *w);
void write_header(Workspace *w);
void settle(Workspace *w);
size_t packed_size(const Program *program, const Header *header);
void pack(const Workspace *w, char *bytes);
void unpack(Workspace *w, const char *bytes, size_t size);

/* verify.c */
const char *verify(Program *program);

/* run.c */
Value run(Workspace *w, uint64_t entry, const Value *arguments, uint32_t count);

/* lists.c */
bool equal_items(Workspace *w, Value one, Value other, int depth);
int order(Workspace *w, Value one, Value other, int depth);
int64_t weight(Workspace *w, Value value, int depth);
Value collect(Workspace *w, uint64_t height);
Value best(Workspace *w, uint64_t height, int sign);
Value with_item(Workspace *w, Value list, Value position, Value value);
Value inserted(Workspace *w, Value list, uint32_t index, Value value);
Value removed(Workspace *w, Value list, uint32_t index);

/* zones.c */
void move(Workspace *w, uint64_t card, uint64_t to, End end);
void exchange(Workspace *w, Value parcels, Value zones, End end);
void trade_places(Workspace *w, Value cards);
Value new_group(Workspace *w, Value home, Value fields);
void shuffle(Workspace *w, uint64_t zone);
void sweep(Workspace *w);

/* dealing.c */
void note_departure(Workspace *w, uint64_t card, uint64_t origin, uint64_t to);

/* chance.c */
uint64_t scramble(uint64_t seed);
uint32_t below(uint64_t *generator, uint32_t count);
Value draw(Workspace *w, Value cards);
Value pick(Workspace *w, Value list);

#define DECLARE_UNARY(name) Value op_##name(Workspace *w, Value a);
#define DECLARE_BINARY(name) Value op_##name(Workspace *w, Value a, Value b);
UNARIES(DECLARE_UNARY)
BINARIES(DECLARE_BINARY)

static inline void require(Workspace *w, bool test) {
    if (UNLIKELY(!test))
        give_up(w);
}

static inline void spend(Workspace *w, int64_t work) { require(w, (w->fuel -= work) >= 0); }

static inline Value *items_of(Workspace *w, Value list) {
    require(w, (uint64_t)start_of(list) + length_of(list) <= w->top);
    return w->cells + start_of(list);
}

static inline Value nth(Workspace *w, Value list, uint64_t index) {
    require(w, index < length_of(list));
    return items_of(w, list)[index];
}

static inline Value *slot(Workspace *w, uint64_t address) {
    require(w, address < w->header.slot_count);
    return w->cells + address;
}

static inline uint32_t checked_card(Workspace *w, uint64_t card) {
    require(w, card < w->program->card_count);
    return (uint32_t)card;
}

static inline Value bit_of(Workspace *w, uint64_t card) {
    return w->program->bits[checked_card(w, card)];
}

/* A list whose items are yet to be written. */
static inline Value new_list(Workspace *w, uint64_t length) {
    require(w, length <= (uint64_t)w->program->limits.list_items);
    if (UNLIKELY(length > w->capacity - w->top))
        out_of_room(w);
    w->top += (uint32_t)length;
    return list_at(length ? w->top - (uint32_t)length : 0, (uint32_t)length);
}

static inline void push(Workspace *w, Buffer *buffer, Value value) {
    if (UNLIKELY(buffer->size == buffer->room))
        widen(w, buffer);
    buffer->at[buffer->size++] = value;
}

static inline bool equal(Workspace *w, Value one, Value other) {
    return same(one, other) || (has_items(one) && equal_items(w, one, other, 0));
}

/* Where a value first is in a list, or -1. */
static inline int64_t index_in(Workspace *w, Value list, Value value) {
    const Value *items = items_of(w, list);
    for (uint32_t i = 0; i < length_of(list); i++)
        if (equal(w, value, items[i]))
            return i;
    return -1;
}
