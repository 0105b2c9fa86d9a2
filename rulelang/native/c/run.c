/* The interpreter's loop. It is the hot path: each instruction jumps straight to the next. */
#include <stdlib.h>

#include "machine.h"

#define AS_FUNCTION(name) op_##name,
static Value (*const UNARY[])(Workspace *, Value) = {UNARIES(AS_FUNCTION)};
static Value (*const BINARY[])(Workspace *, Value, Value) = {BINARIES(AS_FUNCTION)};

/* The cell that an operand names. */
#define CELL(operand) (*(Value *)(cells + pc[operand]))
#define WORD(operand) (CELL(operand)[0])
#define GO(address) goto *LABELS[*(pc = (address))]
#define NEXT(operands) GO(pc + (operands) + 1)
#define IF(operands, test)                                                                         \
    if ((uint32_t)(test) == pc[(operands) - 1])                                                    \
        GO(code + pc[operands]);                                                                   \
    NEXT(operands)
#define ARITHMETIC(overflows)                                                                      \
    require(w, !overflows(whole(CELL(2)), whole(CELL(3)), &result));                               \
    CELL(1) = number(result);                                                                      \
    NEXT(3)

static inline const Entry *entry_at(Workspace *w, uint64_t index) {
    require(w, index < w->program->entry_count);
    return w->program->entries + index;
}

/* Rounded down. Many processors divide numbers of 32 bits several times as fast. */
static inline int64_t quotient(Workspace *w, int64_t n, int64_t divisor) {
    require(w, divisor != 0 && n != INT64_MIN);
    if ((uint64_t)(n | divisor) <= UINT32_MAX)
        return (uint32_t)n / (uint32_t)divisor;
    return n / divisor - (n % divisor && (n ^ divisor) < 0);
}

/* A list of the cells that a `*` operand names. */
static inline Value listed(Workspace *w, const uint32_t *operand) {
    Value list = new_list(w, operand[0]), *items = w->cells + start_of(list);
    for (uint32_t i = 0; i < operand[0]; i++)
        items[i] = *(Value *)((char *)w->cells + operand[i + 1]);
    return list;
}

static inline void offer(Workspace *w, uint32_t rule, Value values) {
    require(w, w->offers.size < (size_t)w->program->limits.actions);
    push(w, &w->offers, with_top(values[0], rule));
}

/* A hash with the items of a list in it. */
static uint64_t with_items(Workspace *w, uint64_t hash, Value list) {
    for (uint32_t i = 0; i < length_of(list); i++) {
        Value item = nth(w, list, i);
        hash = mixed(hash, has_items(item) ? natural(length_of(item)) : item);
    }
    return hash;
}

/* Where the result of a pure function is remembered, for the arguments of a `*` operand. */
static inline Memo *memo_for(Workspace *w, uint32_t function, const uint32_t *operand) {
    if (UNLIKELY(!w->memos))
        require(w, (w->memos = calloc(MEMO_SIZE, sizeof(Memo))) != NULL);
    require(w, operand[0] <= MEMO_ARGUMENTS);
    uint64_t hash = function;
    for (uint32_t i = 1; i <= operand[0]; i++) {
        Value argument = *(Value *)((char *)w->cells + operand[i]);
        hash =
            UNLIKELY(has_items(argument)) ? with_items(w, hash, argument) : mixed(hash, argument);
    }
    return w->memos + (hash >> 40) % MEMO_SIZE;
}

/* Run from an entry until it halts. Return the value on top of the stack, if it leaves one. */
Value run(Workspace *w, uint64_t entry, const Value *arguments, uint32_t argument_count) {
#define AS_LABEL(name, operands) &&DO_##name,
    static const void *const LABELS[] = {INSTRUCTIONS(AS_LABEL)};
    char *const cells = (char *)w->cells;
    const uint32_t *const code = w->program->code, *pc, *callers[MOST_CALLS];
    uint32_t calls = 0, depth = 0;
    int64_t result;
    Value value;
    Memo *memo;
    w->fuel = w->program->limits.fuel;
    w->runs++;
    GO(code + entry_at(w, entry)->start);

DO_GIVE_UP:
    give_up(w);
DO_HALT:
    return w->stack.size ? w->stack.at[--w->stack.size] : none();
DO_JUMP:
    GO(code + pc[1]);
DO_CALL:
    require(w, calls < MOST_CALLS);
    callers[calls++] = pc + 2;
    GO(code + pc[1]);
DO_RETURN:
    require(w, calls > 0);
    GO(callers[--calls]);
DO_RESUME:
    if (!length_of(value = CELL(1)))
        goto DO_HALT;
    arguments = items_of(w, value) + 1;
    argument_count = length_of(value) - 1;
    GO(code + entry_at(w, arguments[-1][0])->start);
DO_END_TURN:
    for (value = CELL(2); !entry_at(w, nth(w, value, 0)[0])->is_after_turn; spend(w, 1))
        value = nth(w, value, 1);
    CELL(1) = value;
    NEXT(2);
DO_UNPACK:
    require(w, length_of(value = CELL(1)) > 0);
    for (uint32_t i = 0; i < pc[2]; i++)
        CELL(3 + i) = nth(w, value, i + 1);
    NEXT(2 + pc[2]);
DO_ARGUMENTS:
    require(w, pc[1] <= argument_count);
    for (uint32_t i = 0; i < pc[1]; i++)
        CELL(2 + i) = arguments[i];
    NEXT(1 + pc[1]);
DO_OFFER:
    offer(w, pc[1], listed(w, pc + 2));
    NEXT(2 + pc[2]);
DO_OFFER_CARDS:
    if (!any_bit(CELL(2)))
        NEXT(2);
    value = op_members(w, op_one_of_each(w, CELL(2)));
    for (uint32_t i = 0; i < length_of(value); i++)
        offer(w, pc[1], list_at(start_of(value) + i, 1));
    NEXT(2);
DO_REACH:
    w->program->marks[pc[1]] = 1;
    NEXT(1);

DO_IF_TRUE:
    IF(3, WORD(1) != 0);
DO_IF_ITEMS:
    IF(3, length_of(CELL(1)) != 0);
DO_IF_LESS:
    IF(4, whole(CELL(1)) < whole(CELL(2)));
DO_IF_BEFORE:
    IF(4, order(w, CELL(1), CELL(2), 0) < 0);
DO_IF_SAME:
    IF(4, same(CELL(1), CELL(2)));
DO_IF_EQUAL:
    IF(4, equal(w, CELL(1), CELL(2)));
DO_IF_MEET:
    IF(4, any_bit(CELL(1) & CELL(2)));
DO_IF_HAS:
    IF(4, any_bit(bit_of(w, WORD(1)) & CELL(2)));
DO_IF_CONTAINS:
    IF(4, index_in(w, CELL(2), CELL(1)) >= 0);
DO_NEXT_ITEM:
    if (!length_of(value = CELL(2)))
        NEXT(3);
    CELL(1) = *items_of(w, value);
    CELL(2) = value + (Value){UINT32_MAX}; /* One further on, and one shorter. */
    GO(code + pc[3]);
DO_NEXT_WITH: /* The next group or seat with a value in one of its slots. */
    value = CELL(2);
    for (uint32_t i = 0; i < length_of(value); i++)
        if (same(*slot(w, items_of(w, value)[i][0] + pc[4]), CELL(5))) {
            CELL(1) = w->cells[start_of(value) + i];
            CELL(2) = list_at(start_of(value) + i + 1, length_of(value) - i - 1);
            GO(code + pc[3]);
        }
    NEXT(5);
DO_NEXT_CARD:
    if ((result = lowest_bit(value = CELL(2))) < 0)
        NEXT(3);
    CELL(2) = value ^ bit_of(w, (uint64_t)result);
    CELL(1) = natural((uint64_t)result);
    GO(code + pc[3]);

DO_CHARGE:
    spend(w, pc[1]);
    NEXT(1);
DO_CHARGE_ITEMS:
    spend(w, (int64_t)length_of(CELL(1)) * pc[2]);
    NEXT(2);
DO_CHARGE_CARDS:
    spend(w, (int64_t)count_bits(CELL(1)) * pc[2]);
    NEXT(2);
DO_CHARGE_DEEP:
    spend(w, (weight(w, CELL(1), 0) + 5) * pc[2]);
    NEXT(2);
DO_DEEPER:
    require(w, ++depth < MOST_CALLS);
    NEXT(0);

DO_COPY:
    CELL(1) = CELL(2);
    NEXT(2);
DO_LOAD:
    CELL(1) = *slot(w, WORD(2) + pc[3]);
    NEXT(3);
DO_STORE:
    *slot(w, WORD(1) + pc[2]) = CELL(3);
    NEXT(3);
DO_NEED:
    require(w, tag_of(CELL(1)) != NONE);
    NEXT(1);
DO_BOUNDED:
    result = w->program->limits.number;
    if (UNLIKELY(has_items(CELL(1)) || whole(CELL(1)) < -result || result < whole(CELL(1))))
        op_all_bounded(w, CELL(1));
    NEXT(1);
DO_ADD:
    ARITHMETIC(__builtin_add_overflow);
DO_SUB:
    ARITHMETIC(__builtin_sub_overflow);
DO_MUL:
    ARITHMETIC(__builtin_mul_overflow);
DO_DIV:
    CELL(1) = number(quotient(w, whole(CELL(2)), whole(CELL(3))));
    NEXT(3);
DO_MIN:
    CELL(1) = number(whole(CELL(2)) < whole(CELL(3)) ? whole(CELL(2)) : whole(CELL(3)));
    NEXT(3);
DO_MAX:
    CELL(1) = number(whole(CELL(2)) > whole(CELL(3)) ? whole(CELL(2)) : whole(CELL(3)));
    NEXT(3);
DO_UNARY:
    CELL(2) = UNARY[pc[1]](w, CELL(3));
    NEXT(3);
DO_BINARY:
    CELL(2) = BINARY[pc[1]](w, CELL(3), CELL(4));
    NEXT(4);
DO_RECALL: /* The second `n` says whether a result holds only until the heap next moves. */
    memo = memo_for(w, pc[2], pc + 4);
    result = memo->function == pc[2] && memo->run == (pc[3] ? w->runs : 0);
    for (uint32_t i = 0; result && i < pc[4]; i++)
        result = equal(w, memo->arguments[i], CELL(5 + i));
    if (!result)
        NEXT(5 + pc[4]);
    CELL(1) = memo->result;
    GO(code + pc[5 + pc[4]]);
DO_REMEMBER:
    memo = memo_for(w, pc[2], pc + 4);
    memo->function = pc[2];
    memo->run = pc[3] ? w->runs : 0;
    for (uint32_t i = 0; i < pc[4]; i++)
        memo->arguments[i] = CELL(5 + i);
    memo->result = CELL(1);
    NEXT(4 + pc[4]);

DO_LIST_OF:
    CELL(1) = listed(w, pc + 2);
    NEXT(2 + pc[2]);
DO_LENGTH:
    CELL(1) = natural(length_of(CELL(2)));
    NEXT(2);
DO_NTH:
    CELL(1) = nth(w, CELL(2), WORD(3));
    NEXT(3);
DO_NTH_AT:
    CELL(1) = nth(w, CELL(2), (*slot(w, WORD(3) + pc[4]))[0]);
    NEXT(4);
DO_FIELD: /* An object stands where a card lacks the field. */
    require(w, tag_of(CELL(1) = nth(w, CELL(2), WORD(3))) != OBJECT);
    NEXT(3);
DO_ITEM:
    CELL(1) = nth(w, CELL(2), WORD(3) - 1);
    NEXT(3);
DO_WITH_ITEM:
    CELL(1) = with_item(w, CELL(2), CELL(3), CELL(4));
    NEXT(4);
DO_HEIGHT:
    CELL(1) = natural(w->stack.size);
    NEXT(1);
DO_PUSH:
    for (uint32_t i = 0; i < pc[1]; i++)
        push(w, &w->stack, CELL(2 + i));
    NEXT(1 + pc[1]);
DO_POP:
    require(w, pc[1] <= w->stack.size);
    w->stack.size -= pc[1];
    for (uint32_t i = 0; i < pc[1]; i++)
        CELL(2 + i) = w->stack.at[w->stack.size + i];
    NEXT(1 + pc[1]);
DO_PUSH_ALL:
    for (uint32_t i = 0; i < length_of(CELL(1)); i++)
        push(w, &w->stack, nth(w, CELL(1), i));
    NEXT(1);
DO_COLLECT:
    CELL(1) = collect(w, WORD(2));
    NEXT(2);
DO_BEST:
    CELL(1) = best(w, WORD(2), pc[3] ? 1 : -1);
    NEXT(3);

DO_UNION:
    CELL(1) = CELL(2) | CELL(3);
    NEXT(3);
DO_INTER:
    CELL(1) = CELL(2) & CELL(3);
    NEXT(3);
DO_MINUS:
    CELL(1) = CELL(2) & ~CELL(3);
    NEXT(3);
DO_SINGLE:
    CELL(1) = bit_of(w, WORD(2));
    NEXT(2);
DO_COUNT:
    CELL(1) = natural(count_bits(CELL(2) & CELL(3)));
    NEXT(3);
DO_COUNT_AT:
    CELL(1) = natural(count_bits(*slot(w, WORD(2) + pc[3]) & CELL(4)));
    NEXT(4);
DO_WEIGH:
    result = 0;
    EACH_CARD (card, CELL(2))
        require(w, !__builtin_add_overflow(result, whole(nth(w, CELL(3), card)), &result));
    CELL(1) = number(result);
    NEXT(3);
DO_MATCHING:
    value = natural(0);
    EACH_CARD (card, CELL(2))
        value |= bit_of(w, card) & -(uint64_t)equal(w, nth(w, CELL(3), card), CELL(4));
    CELL(1) = value;
    NEXT(4);
DO_BEYOND: /* The cards whose number is above a value, or with `n`, below it. */
    value = natural(0);
    result = -(int64_t)pc[5];
    EACH_CARD (card, CELL(2)) {
        bool passes = (whole(nth(w, CELL(3), card)) ^ result) > (whole(CELL(4)) ^ result);
        value |= bit_of(w, card) & -(uint64_t)passes;
    }
    CELL(1) = value;
    NEXT(5);

DO_ZONE_OF:
    CELL(1) = natural(w->where[checked_card(w, WORD(2))]);
    NEXT(2);
DO_GROUP_OF: /* The zone of a card, which must be past the declared ones. */
    value = natural(w->where[checked_card(w, WORD(2))]);
    require(w, value[0] >= WORD(3));
    CELL(1) = value;
    NEXT(3);
DO_MOVE:
    move(w, WORD(1), WORD(2), (End)pc[3]);
    NEXT(3);
DO_MOVE_SET:
    value = CELL(1);
    result = whole(CELL(2));
    EACH_CARD (card, value)
        move(w, card, (uint64_t)result, (End)pc[3]);
    NEXT(3);
DO_MOVE_ALL:
    value = CELL(1);
    result = whole(CELL(2));
    for (uint32_t i = 0, last = length_of(value) - 1; i < length_of(value); i++)
        move(w, nth(w, value, pc[3] == BOTTOM_END ? last - i : i)[0], (uint64_t)result, (End)pc[3]);
    NEXT(3);
DO_EXCHANGE:
    exchange(w, CELL(1), CELL(2), (End)pc[3]);
    NEXT(3);
DO_TRADE:
    trade_places(w, CELL(1));
    NEXT(1);
DO_NEW_GROUP:
    CELL(1) = new_group(w, CELL(2), CELL(3));
    NEXT(3);
DO_SHUFFLE:
    shuffle(w, WORD(1));
    NEXT(1);
DO_SWEEP:
    if (length_of(w->cells[EMPTIED]))
        sweep(w);
    NEXT(0);
DO_DRAW:
    CELL(1) = draw(w, CELL(2));
    NEXT(2);
DO_PICK:
    CELL(1) = pick(w, CELL(2));
    NEXT(2);
}
