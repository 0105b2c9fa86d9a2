/* What the bots' inner loops ask of a state. */
#include "lookahead.h"

PyObject *question_in(Look *look, Glance *state) {
    return PyTuple_GET_ITEM(look->interpreter->objects, header_in(state)->question);
}

static Value cell_in(Glance *state, size_t index) {
    Value value;
    memcpy(&value, (const char *)(header_in(state) + 1) + index * sizeof value, sizeof value);
    return value;
}

Value slot_in(Glance *state, int address) { return cell_in(state, (size_t)address); }

/* An item of a list, which lies among the constants or in the state's own heap. */
static Value item_in(Look *look, Glance *state, Value list, uint32_t index) {
    const Program *program = &look->interpreter->program;
    size_t at = (size_t)start_of(list) + index;
    if (at < program->heap_from)
        return program->image[at];
    if (at - program->heap_from >= header_in(state)->heap_size)
        fail(look);
    return cell_in(state, header_in(state)->slot_count + at - program->heap_from);
}

/* By how much a seat outscores the others, in all. False if that does not fit in a word. */
bool find_lead(Look *look, Glance *state, int seat, int64_t *lead) {
    Value scores = slot_in(state, SCORES);
    bool fits = (uint32_t)seat < length_of(scores);
    for (uint32_t i = 0; fits && i < length_of(scores); i++) {
        int64_t gap, own = whole(item_in(look, state, scores, (uint32_t)seat));
        fits = !__builtin_sub_overflow(own, whole(item_in(look, state, scores, i)), &gap) &&
               !__builtin_add_overflow(*lead, gap, lead);
    }
    return fits;
}

static bool are_equal(Look *look, Glance *one, Value ours, Glance *other, Value theirs, int depth) {
    if (!has_items(ours) || !has_items(theirs))
        return same(ours, theirs);
    if (depth == MOST_NESTING)
        fail(look);
    bool is_equal = length_of(ours) == length_of(theirs);
    for (uint32_t i = 0; is_equal && i < length_of(ours); i++)
        is_equal = are_equal(look, one, item_in(look, one, ours, i), other,
                             item_in(look, other, theirs, i), depth + 1);
    return is_equal;
}

bool asks_again(Look *look, Glance *before, Glance *later) {
    return same(slot_in(before, TURNS), slot_in(later, TURNS)) &&
           are_equal(look, before, slot_in(before, ASK), later, slot_in(later, ASK), 0);
}

/* A sample's generator is a plain number, or with explicit chance, never changes. */
bool uses_chance(Glance *before, Glance *later) {
    return !same(slot_in(before, RANDOM), slot_in(later, RANDOM)) || is_chance_in(later);
}

bool is_under_way(Look *look, Glance *state) {
    if (header_in(state)->is_mid_action || !look->has_picks)
        return header_in(state)->is_mid_action;
    return hold(look, &look->passing,
                PyObject_CallOneArg(look->is_mid_pick, state_of(look, state))) == Py_True;
}

bool asks_amount(Look *look, Glance *state, int seat) {
    return look->has_amounts && seat_in(state) == seat &&
           hold(look, &look->passing,
                PyObject_CallFunction(look->asks_amount, "Oi", state_of(look, state), seat)) ==
               Py_True;
}
