/* Sets of cards, and telling the copies of a card apart, as runtime/zones.py does. */
#include <inttypes.h>
#include <stdio.h>

#include "machine.h"

Value op_members(Workspace *w, Value cards) {
    Value list = new_list(w, count_bits(cards)), *item = items_of(w, list);
    EACH_CARD (card, cards)
        *item++ = natural(card);
    return list;
}

Value op_gather(Workspace *w, Value list) {
    Value cards = natural(0);
    for (uint32_t i = 0; i < length_of(list); i++)
        cards |= bit_of(w, nth(w, list, i)[0]);
    return cards;
}

Value op_merge(Workspace *w, Value sets) {
    Value cards = natural(0);
    for (uint32_t i = 0; i < length_of(sets); i++)
        cards |= nth(w, sets, i);
    return cards;
}

Value op_first_card(Workspace *w, Value cards) {
    return natural(checked_card(w, (uint64_t)lowest_bit(cards)));
}

/* With each run of copies given a top bit, subtracting its bottom bit flips just the lowest. */
Value op_one_of_each(Workspace *w, Value cards) {
    Value runs = cards | w->program->last_copies, bottoms = w->program->first_copies;
    uint64_t borrow = 0;
    for (int i = 0; i < WORDS; i++) {
        uint64_t rest = runs[i] - bottoms[i] - borrow;
        borrow = runs[i] < bottoms[i] || (borrow && runs[i] == bottoms[i]);
        runs[i] = rest;
    }
    return cards & ~runs;
}

Value op_first_copy(Workspace *w, Value cards, Value card) {
    uint64_t copy = (uint64_t)w->program->faces[checked_card(w, card[0])];
    while (!any_bit(cards & bit_of(w, copy)))
        copy++;
    return natural(copy);
}

static void push_text(Workspace *w, const char *text) {
    for (; *text; text++)
        push(w, &w->stack, natural((uint64_t)*text));
}

/* Python's `repr`. Saved games rest on the order in which it puts copies with variables. */
static void push_repr(Workspace *w, Value value, int depth) {
    char digits[24];
    if (tag_of(value) == LIST) {
        require(w, depth < MOST_NESTING);
        push_text(w, "(");
        for (uint32_t i = 0; i < length_of(value); i++) {
            push_text(w, i ? ", " : "");
            push_repr(w, nth(w, value, i), depth + 1);
        }
        push_text(w, length_of(value) == 1 ? ",)" : ")");
    } else if (tag_of(value) == NONE || tag_of(value) == TRUTH) {
        push_text(w, tag_of(value) == NONE ? "None" : value[0] ? "True" : "False");
    } else if (tag_of(value) == TEXT) {
        push_text(w, "'");
        for (uint32_t i = 0; i < length_of(value); i++) {
            uint64_t letter = nth(w, value, i)[0];
            require(w, ' ' <= letter && letter <= '~' && letter != '\'' && letter != '\\');
            push(w, &w->stack, natural(letter));
        }
        push_text(w, "'");
    } else {
        require(w, same(value, number(whole(value))));
        snprintf(digits, sizeof digits, "%" PRId64, whole(value));
        push_text(w, digits);
    }
}

/* A key for where a card lies, and for its variables if cards have any. */
static Value likeness(Workspace *w, uint64_t card) {
    const Program *program = w->program;
    uint64_t zone = w->where[card], rank;
    if (zone < program->groups_from) {
        rank = (uint32_t)program->places[zone].rank;
    } else {
        uint64_t home = (*slot(w, zone + GROUP_HOME))[0];
        rank = home << 32 | (uint32_t)index_in(w, *slot(w, home), natural(zone));
    }
    if (!program->card_variable_count)
        return natural(rank);
    size_t height = w->stack.size;
    push(w, &w->stack, natural(rank));
    for (uint32_t i = 0; i < program->card_variable_count; i++) {
        push_repr(w, *slot(w, (uint64_t)program->card_variables[i] + card), 0);
        push_text(w, i + 1 < program->card_variable_count ? ", " : "]");
    }
    return collect(w, height);
}

/* How high a card lies in a zone where that decides which copy is taken; or else -1. */
static int64_t height_of(Workspace *w, uint64_t card) {
    uint64_t zone = w->where[card];
    if (zone >= w->program->groups_from || !w->program->places[zone].is_stack)
        return -1;
    Value cards = *slot(w, zone + w->program->listed_count);
    spend(w, length_of(cards));
    return index_in(w, cards, natural(card));
}

/* Sort the copies of one card by likeness, and then from the top. Return how many stay. */
static uint32_t sort_copies(Workspace *w, Value *copies, uint32_t count, bool are_all_kept) {
    Value keys = new_list(w, count);
    for (uint32_t i = 0; i < count; i++) {
        Value key = new_list(w, 3), *parts = items_of(w, key);
        parts[0] = likeness(w, copies[i][0]);
        parts[1] = number(-height_of(w, copies[i][0]));
        parts[2] = copies[i];
        items_of(w, keys)[i] = key;
    }
    keys = op_arranged(w, keys, keys);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < count; i++) {
        Value key = nth(w, keys, i);
        if (!i || are_all_kept || !equal(w, nth(w, key, 0), nth(w, nth(w, keys, i - 1), 0)))
            copies[kept++] = nth(w, key, 2);
    }
    return kept;
}

static Value sorted_by_place(Workspace *w, Value cards, bool are_all_kept) {
    Value list = op_members(w, cards), *items = items_of(w, list);
    if (same(cards, op_one_of_each(w, cards)))
        return list;
    const int32_t *faces = w->program->faces;
    uint32_t kept = 0;
    for (uint32_t first = 0, end = 0; first < length_of(list); first = end) {
        while (end < length_of(list) &&
               faces[checked_card(w, items[end][0])] == faces[items[first][0]])
            end++;
        uint32_t count =
            end - first < 2 ? 1 : sort_copies(w, items + first, end - first, are_all_kept);
        for (uint32_t i = 0; i < count; i++)
            items[kept++] = items[first + i];
    }
    return list_at(start_of(list), kept);
}

Value op_by_place(Workspace *w, Value cards) { return sorted_by_place(w, cards, true); }
Value op_unlike(Workspace *w, Value cards) { return sorted_by_place(w, cards, false); }
