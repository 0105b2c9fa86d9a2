/* Comparing, making and sorting lists, as runtime/values.py does. */
#include "machine.h"

bool equal_items(Workspace *w, Value one, Value other, int depth) {
    if (tag_of(one) != tag_of(other) || length_of(one) != length_of(other))
        return false;
    require(w, depth < MOST_NESTING);
    spend(w, length_of(one));
    const Value *ours = items_of(w, one), *theirs = items_of(w, other);
    for (uint32_t i = 0; i < length_of(one); i++)
        if (!same(ours[i], theirs[i]) &&
            !(has_items(ours[i]) && equal_items(w, ours[i], theirs[i], depth + 1)))
            return false;
    return true;
}

/* Below, at or above zero. Lists go item by item, and none has no place in any order. */
int order(Workspace *w, Value one, Value other, int depth) {
    require(w, tag_of(one) != NONE && tag_of(other) != NONE && depth < MOST_NESTING);
    if (!has_items(one))
        return (whole(one) > whole(other)) - (whole(one) < whole(other));
    for (uint32_t i = 0; i < length_of(one) && i < length_of(other); i++) {
        spend(w, 1);
        if (!equal(w, nth(w, one, i), nth(w, other, i)))
            return order(w, nth(w, one, i), nth(w, other, i), depth + 1);
    }
    return (length_of(one) > length_of(other)) - (length_of(one) < length_of(other));
}

/* The items of a list, with those of the lists inside it. */
int64_t weight(Workspace *w, Value value, int depth) {
    if (tag_of(value) != LIST)
        return 0;
    require(w, depth < MOST_NESTING);
    int64_t size = length_of(value);
    spend(w, size);
    const Value *items = items_of(w, value);
    for (uint32_t i = 0; i < length_of(value); i++)
        if (tag_of(items[i]) == LIST)
            size += weight(w, items[i], depth + 1);
    return size;
}

/* Take all that is above some height off the stack, as a list. */
Value collect(Workspace *w, uint64_t height) {
    require(w, height <= w->stack.size);
    Value list = new_list(w, w->stack.size - height), *items = items_of(w, list);
    for (uint32_t i = 0; i < length_of(list); i++)
        items[i] = w->stack.at[height + i];
    w->stack.size = height;
    return list;
}

/* Like `collect`, for items that each have a key after them: those whose key is the best. */
Value best(Workspace *w, uint64_t height, int sign) {
    Value *stack = w->stack.at, record = none();
    size_t kept = height;
    for (size_t i = height; i < w->stack.size && i + 1 < w->stack.size; i += 2) {
        Value key = stack[i + 1];
        if (i == height || sign * order(w, key, record, 0) > 0) {
            kept = height;
            record = key;
        }
        if (equal(w, key, record))
            stack[kept++] = stack[i];
    }
    require(w, kept <= w->stack.size);
    w->stack.size = kept;
    return collect(w, height);
}

/* A list with `dropped` items taken out at an index, and room for `added` there. */
static Value spliced(Workspace *w, Value list, uint32_t index, uint32_t dropped, uint32_t added) {
    require(w, (uint64_t)index + dropped <= length_of(list));
    const Value *old = items_of(w, list);
    Value result = new_list(w, (uint64_t)length_of(list) - dropped + added);
    Value *items = items_of(w, result);
    for (uint32_t i = 0; i < index; i++)
        items[i] = old[i];
    for (uint32_t i = index + dropped; i < length_of(list); i++)
        items[i - dropped + added] = old[i];
    return result;
}

Value inserted(Workspace *w, Value list, uint32_t index, Value value) {
    Value result = spliced(w, list, index, 0, 1);
    items_of(w, result)[index] = value;
    return result;
}

Value removed(Workspace *w, Value list, uint32_t index) { return spliced(w, list, index, 1, 0); }

Value with_item(Workspace *w, Value list, Value position, Value value) {
    require(w, position[0] - 1 < length_of(list));
    Value result = spliced(w, list, 0, 0, 0);
    items_of(w, result)[position[0] - 1] = value;
    return result;
}

Value op_concat(Workspace *w, Value one, Value other) {
    Value result = spliced(w, one, length_of(one), 0, length_of(other));
    for (uint32_t i = 0; i < length_of(other); i++)
        items_of(w, result)[length_of(one) + i] = nth(w, other, i);
    return result;
}

Value op_small(Workspace *w, Value list) {
    require(w, weight(w, list, 0) <= w->program->limits.nested_items);
    return list;
}

Value op_first(Workspace *w, Value list) { return nth(w, list, 0); }
Value op_last(Workspace *w, Value list) { return nth(w, list, length_of(list) - 1); }

Value op_last_items(Workspace *w, Value list, Value count) {
    (void)w;
    if (whole(count) >= length_of(list))
        return list;
    uint32_t length = whole(count) > 0 ? (uint32_t)count[0] : 0;
    return list_at(length ? start_of(list) + length_of(list) - length : 0, length);
}

static Value extreme(Workspace *w, Value list, int sign) {
    Value record = nth(w, list, 0);
    for (uint32_t i = 1; i < length_of(list); i++)
        if (sign * order(w, nth(w, list, i), record, 0) > 0)
            record = nth(w, list, i);
    return record;
}

Value op_largest(Workspace *w, Value list) { return extreme(w, list, 1); }
Value op_smallest(Workspace *w, Value list) { return extreme(w, list, -1); }

Value op_distinct(Workspace *w, Value list) {
    Value result = new_list(w, length_of(list)), *items = items_of(w, result);
    uint32_t count = 0;
    for (uint32_t i = 0; i < length_of(list); i++) {
        spend(w, count);
        if (index_in(w, list_at(start_of(result), count), nth(w, list, i)) < 0)
            items[count++] = nth(w, list, i);
    }
    return list_at(start_of(result), count);
}

static Value sifted(Workspace *w, Value list, Value others, bool are_wanted) {
    size_t height = w->stack.size;
    for (uint32_t i = 0; i < length_of(list); i++) {
        spend(w, length_of(others));
        if ((index_in(w, others, nth(w, list, i)) >= 0) == are_wanted)
            push(w, &w->stack, nth(w, list, i));
    }
    return collect(w, height);
}

Value op_without(Workspace *w, Value list, Value others) { return sifted(w, list, others, false); }
Value op_common(Workspace *w, Value list, Value others) { return sifted(w, list, others, true); }

/* A merge sort of indices, which keeps those with equal keys in their order. */
static void sort(Workspace *w, Value keys, Value *indices, Value *spare, uint32_t count) {
    if (count < 2)
        return;
    uint32_t half = count / 2, left = 0, right = half;
    sort(w, keys, indices, spare, half);
    sort(w, keys, indices + half, spare, count - half);
    memcpy(spare, indices, half * sizeof(Value));
    for (uint32_t to = 0; left < half; to++) {
        bool is_right_first = right < count && order(w, nth(w, keys, indices[right][0]),
                                                     nth(w, keys, spare[left][0]), 0) < 0;
        indices[to] = is_right_first ? indices[right++] : spare[left++];
    }
}

Value op_arranged(Workspace *w, Value list, Value keys) {
    uint32_t count = length_of(list);
    Value result = new_list(w, count), *items = items_of(w, result);
    for (uint32_t i = 0; i < count; i++)
        items[i] = natural(i);
    sort(w, keys, items, items_of(w, new_list(w, count / 2)), count);
    for (uint32_t i = 0; i < count; i++)
        items[i] = nth(w, list, items[i][0]);
    return result;
}

/* Push each way to pick `size` items, in their order, as a list or as a set of cards. */
static void push_subsets(Workspace *w, Value list, uint32_t size, bool as_sets, size_t height) {
    Value *picks = items_of(w, new_list(w, size));
    for (uint32_t i = 0; i < size; i++)
        picks[i] = natural(i);
    while (true) {
        require(w, w->stack.size - height < (size_t)w->program->limits.list_items);
        spend(w, size);
        Value subset = as_sets ? natural(0) : new_list(w, size);
        for (uint32_t i = 0; i < size; i++) {
            if (as_sets)
                subset |= bit_of(w, nth(w, list, picks[i][0])[0]);
            else
                items_of(w, subset)[i] = nth(w, list, picks[i][0]);
        }
        push(w, &w->stack, subset);
        uint32_t place = size;
        while (place && picks[place - 1][0] == length_of(list) - size + place - 1)
            place--;
        if (!place)
            return;
        for (uint64_t next = picks[--place][0] + 1; place < size; place++)
            picks[place] = natural(next++);
    }
}

static Value subsets(Workspace *w, Value list, Value size, bool as_sets) {
    size_t height = w->stack.size;
    for (uint64_t n = 0; n <= length_of(list); n++)
        if (tag_of(size) == NONE || size[0] == n)
            push_subsets(w, list, (uint32_t)n, as_sets, height);
    return collect(w, height);
}

Value op_subsets(Workspace *w, Value list, Value size) { return subsets(w, list, size, false); }
Value op_sets_of(Workspace *w, Value list, Value size) { return subsets(w, list, size, true); }
