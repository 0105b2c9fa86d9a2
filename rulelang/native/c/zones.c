/* Moving cards between zones, and forming and dissolving groups, as runtime/zones.py does. */
#include "machine.h"

static bool is_group(Workspace *w, uint64_t zone) { return zone >= w->program->groups_from; }
static bool is_listed(Workspace *w, uint64_t zone) {
    return zone >= w->program->listed_from && !is_group(w, zone);
}
static bool is_ordered(Workspace *w, uint64_t zone) {
    return !is_group(w, zone) && w->program->places[zone].is_ordered;
}

/* A listed zone's cards that lie on top, and those that lie at the bottom. */
static Value *on_top(Workspace *w, uint64_t zone) {
    return slot(w, zone + w->program->listed_count);
}
static Value *at_bottom(Workspace *w, uint64_t zone) {
    return slot(w, zone + 2 * (uint64_t)w->program->listed_count);
}
static Value *home_of(Workspace *w, uint64_t group) {
    return slot(w, (*slot(w, group + GROUP_HOME))[0]);
}

static void append(Workspace *w, Value *list, uint64_t item) {
    *list = inserted(w, *list, length_of(*list), natural(item));
}

static bool drop(Workspace *w, Value *list, uint64_t item) {
    int64_t index = index_in(w, *list, natural(item));
    if (index >= 0)
        *list = removed(w, *list, (uint32_t)index);
    return index >= 0;
}

/* Where a card is to go. For AT_POSITION, `list` is the slot of one of the zone's two lists. */
typedef struct {
    uint64_t zone;
    End end;
    Value *list;
    uint32_t height;
} Way;

static void enter(Workspace *w, uint64_t card, Way way) {
    if (way.end == AT_POSITION) {
        require(w, way.list != NULL);
        uint32_t length = length_of(*way.list);
        *way.list =
            inserted(w, *way.list, way.height < length ? way.height : length, natural(card));
    } else if (way.end == NEXT_END || way.end == BOTTOM_END) {
        bool is_one_list = way.end == NEXT_END || is_ordered(w, way.zone);
        Value *list = is_one_list ? on_top(w, way.zone) : at_bottom(w, way.zone);
        *list = inserted(w, *list, 0, natural(card));
    } else if (way.end == TOP_END || is_ordered(w, way.zone)) {
        append(w, on_top(w, way.zone), card);
    }
}

static inline void carry(Workspace *w, uint64_t card, Way way) {
    Value bit = bit_of(w, card);
    uint64_t origin = w->where[card], to = way.zone;
    if (UNLIKELY(w->watch))
        note_departure(w, card, origin, to);
    if (origin == to && (is_group(w, to) ||
                         (way.end == NEXT_END && index_in(w, *on_top(w, to), natural(card)) >= 0)))
        return;
    Value left = *slot(w, origin) ^= bit;
    if (is_group(w, origin) && !any_bit(left)) {
        require(w, drop(w, home_of(w, origin), origin));
        append(w, w->cells + EMPTIED, origin);
    } else if (is_listed(w, origin) && !drop(w, on_top(w, origin), card)) {
        drop(w, at_bottom(w, origin), card);
    }
    if (is_group(w, to) && !any_bit(*slot(w, to)))
        append(w, home_of(w, to), to);
    else if (is_listed(w, to))
        enter(w, card, way);
    *slot(w, to) |= bit;
    w->where[card] = (uint16_t)to;
}

void move(Workspace *w, uint64_t card, uint64_t to, End end) {
    carry(w, card, (Way){.zone = to, .end = end});
}

void exchange(Workspace *w, Value parcels, Value zones, End end) {
    uint64_t ways[MOST_CARDS];
    Value sent = natural(0);
    require(w, length_of(parcels) == length_of(zones));
    for (uint32_t i = 0; i < length_of(parcels); i++) {
        Value cards = nth(w, parcels, i);
        uint64_t zone = nth(w, zones, i)[0];
        for (uint32_t at = 0; at < length_of(cards); at++) {
            uint64_t card = nth(w, cards, end == BOTTOM_END ? length_of(cards) - 1 - at : at)[0];
            if (any_bit(sent & bit_of(w, card))) {
                require(w, ways[card] == zone);
                continue;
            }
            sent |= bit_of(w, card);
            move(w, card, ways[card] = zone, end);
        }
    }
}

static Way way_to(Workspace *w, uint64_t card) {
    uint64_t zone = w->where[checked_card(w, card)];
    for (int i = 0; i < 2 && is_listed(w, zone); i++) {
        Value *list = i ? at_bottom(w, zone) : on_top(w, zone);
        int64_t height = index_in(w, *list, natural(card));
        if (height >= 0)
            return (Way){zone, AT_POSITION, list, (uint32_t)height};
    }
    return (Way){.zone = zone};
}

void trade_places(Workspace *w, Value cards) {
    uint64_t one = nth(w, cards, 0)[0], other = nth(w, cards, 1)[0];
    if (one == other)
        return;
    Way there = way_to(w, other), back = way_to(w, one);
    carry(w, one, there);
    carry(w, other, back);
}

void shuffle(Workspace *w, uint64_t zone) {
    if (is_listed(w, zone) && !is_ordered(w, zone))
        *on_top(w, zone) = *at_bottom(w, zone) = list_at(0, 0);
}

Value new_group(Workspace *w, Value home, Value fields) {
    uint32_t size = w->program->group_size;
    uint64_t group = w->header.slot_count;
    if (length_of(w->cells[SPARE])) {
        group = nth(w, w->cells[SPARE], 0)[0];
        w->cells[SPARE] = removed(w, w->cells[SPARE], 0);
    } else {
        require(w, group + size <= w->program->slot_room);
        w->header.slot_count += size;
    }
    *slot(w, group) = natural(0);
    *slot(w, group + GROUP_HOME) = home;
    for (uint32_t i = 0; i < size - GROUP_FIELDS; i++)
        *slot(w, group + GROUP_FIELDS + i) = i < length_of(fields) ? nth(w, fields, i) : none();
    *slot(w, group + size - 1) = w->cells[FORMED] = natural(w->cells[FORMED][0] + 1);
    return natural(group);
}

void sweep(Workspace *w) {
    Value *spare = w->cells + SPARE, emptied = w->cells[EMPTIED];
    for (uint32_t i = 0; i < length_of(emptied); i++)
        if (!any_bit(*slot(w, nth(w, emptied, i)[0])))
            append(w, spare, nth(w, emptied, i)[0]);
    *spare = op_in_seat_order(w, *spare);
    w->cells[EMPTIED] = list_at(0, 0);
}

Value op_owner(Workspace *w, Value zone) {
    uint64_t place = is_group(w, zone[0]) ? (*slot(w, zone[0] + GROUP_HOME))[0] : zone[0];
    require(w, !is_group(w, place));
    int32_t owner = w->program->places[place].owner;
    return owner < 0 ? none() : number(owner);
}

Value op_all_cards_in(Workspace *w, Value zones) {
    Value cards = natural(0);
    const Value *items = items_of(w, zones);
    for (uint32_t i = 0; i < length_of(zones); i++)
        cards |= *slot(w, items[i][0]);
    return cards;
}

Value op_in_order(Workspace *w, Value zone) {
    return is_ordered(w, zone[0]) ? *on_top(w, zone[0]) : op_members(w, *slot(w, zone[0]));
}

Value op_bag(Workspace *w, Value zone) {
    Value cards = *slot(w, zone[0]);
    if (!is_listed(w, zone[0]))
        return cards;
    return cards & ~(op_gather(w, *on_top(w, zone[0])) | op_gather(w, *at_bottom(w, zone[0])));
}

/* The cards at the top of a listed zone whose positions are known, from the lowest up. */
static Value known(Workspace *w, uint64_t zone) {
    Value top = *on_top(w, zone), bottom = *at_bottom(w, zone);
    bool is_all_placed = length_of(top) + length_of(bottom) == count_bits(*slot(w, zone));
    return is_all_placed && length_of(bottom) ? op_concat(w, bottom, top) : top;
}

Value op_next_card(Workspace *w, Value zone) {
    Value cards = is_listed(w, zone[0]) ? known(w, zone[0]) : list_at(0, 0);
    return length_of(cards) ? op_last(w, cards) : none();
}

Value op_top_cards(Workspace *w, Value zone, Value count) {
    require(w, is_listed(w, zone[0]));
    return op_last_items(w, known(w, zone[0]), count);
}
