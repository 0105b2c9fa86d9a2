/* The operations on numbers, texts, seats and grids, as in runtime/values.py and grids.py. */
#include <inttypes.h>
#include <stdio.h>

#include "machine.h"

Value op_abs(Workspace *w, Value n) {
    require(w, whole(n) != INT64_MIN);
    return number(whole(n) < 0 ? -whole(n) : whole(n));
}

/* A remainder has the divisor's sign. */
Value op_mod(Workspace *w, Value n, Value divisor) {
    require(w, whole(divisor) != 0 && whole(n) != INT64_MIN);
    int64_t rest = whole(n) % whole(divisor);
    return number(rest && (rest ^ whole(divisor)) < 0 ? rest + whole(divisor) : rest);
}

static void check_bounds(Workspace *w, Value value, int depth) {
    int64_t limit = w->program->limits.number;
    if (tag_of(value) != LIST) {
        require(w, -limit <= whole(value) && whole(value) <= limit);
        return;
    }
    require(w, depth < MOST_NESTING);
    spend(w, length_of(value));
    for (uint32_t i = 0; i < length_of(value); i++)
        check_bounds(w, nth(w, value, i), depth + 1);
}

Value op_all_bounded(Workspace *w, Value value) {
    check_bounds(w, value, 0);
    return value;
}

Value op_total(Workspace *w, Value list) {
    int64_t sum = 0;
    for (uint32_t i = 0; i < length_of(list); i++)
        require(w, !__builtin_add_overflow(sum, whole(nth(w, list, i)), &sum));
    return number(sum);
}

Value op_span(Workspace *w, Value first, Value last) {
    require(w, last[0] - first[0] != UINT64_MAX || whole(last) < whole(first));
    Value list = new_list(w, whole(last) < whole(first) ? 0 : last[0] - first[0] + 1);
    for (uint32_t i = 0; i < length_of(list); i++)
        items_of(w, list)[i] = number(whole(first) + i);
    return list;
}

Value op_digits(Workspace *w, Value n) {
    char digits[24];
    size_t height = w->stack.size;
    snprintf(digits, sizeof digits, "%" PRId64, whole(n));
    for (char *digit = digits; *digit; digit++)
        push(w, &w->stack, natural((uint64_t)*digit));
    return tagged(TEXT, collect(w, height)[0]);
}

Value op_joined(Workspace *w, Value texts, Value between) {
    size_t height = w->stack.size;
    for (uint32_t i = 1; i < 2 * length_of(texts); i++) {
        Value text = i % 2 ? nth(w, texts, i / 2) : between;
        for (uint32_t at = 0; at < length_of(text); at++)
            push(w, &w->stack, nth(w, text, at));
        require(w, w->stack.size - height <= (size_t)w->program->limits.text_length);
    }
    return tagged(TEXT, collect(w, height)[0]);
}

Value op_seat(Workspace *w, Value n, Value players) {
    require(w, INT64_MIN < whole(n) && whole(n) <= whole(players));
    return number(whole(n) - 1);
}

Value op_clockwise(Workspace *w, Value seats, Value start) {
    uint32_t cut = 0, count = length_of(seats);
    for (uint32_t i = 0; i < count; i++)
        cut += nth(w, seats, i)[0] < start[0];
    Value list = new_list(w, count);
    for (uint32_t i = 0; i < count; i++)
        items_of(w, list)[i] = nth(w, seats, cut + i < count ? cut + i : cut + i - count);
    return list;
}

Value op_others(Workspace *w, Value seats, Value seat) {
    Value all = op_clockwise(w, seats, seat);
    size_t height = w->stack.size;
    for (uint32_t i = 0; i < length_of(all); i++)
        if (!same(nth(w, all, i), seat))
            push(w, &w->stack, nth(w, all, i));
    return collect(w, height);
}

Value op_left_of(Workspace *w, Value seats, Value seat) {
    for (uint32_t i = 0; i < length_of(seats); i++)
        if (nth(w, seats, i)[0] > seat[0])
            return nth(w, seats, i);
    return nth(w, seats, 0);
}

Value op_winners_by_scores(Workspace *w, Value scores) {
    require(w, length_of(scores) == w->program->players);
    size_t height = w->stack.size;
    for (uint32_t seat = 0; seat < length_of(scores); seat++) {
        push(w, &w->stack, natural(seat));
        push(w, &w->stack, nth(w, scores, seat));
    }
    return best(w, height, 1);
}

Value op_in_seat_order(Workspace *w, Value seats) {
    if (length_of(seats) < 2)
        return seats;
    seats = op_distinct(w, seats);
    return op_arranged(w, seats, seats);
}

/* One of a grid's measures, small enough that no sum or product of a few can overflow. */
static int64_t measure(Workspace *w, Value value) {
    require(w, -MOST_CELLS < whole(value) && whole(value) < MOST_CELLS);
    return whole(value);
}

Value op_shifted(Workspace *w, Value step, Value cell) {
    int64_t columns = measure(w, nth(w, step, 0)), rows = measure(w, nth(w, step, 1));
    require(w, columns > 0);
    int64_t x = measure(w, cell) % columns + measure(w, nth(w, step, 2));
    int64_t y = whole(cell) / columns + measure(w, nth(w, step, 3));
    return 0 <= x && x < columns && 0 <= y && y < rows ? number(y * columns + x) : none();
}

Value op_ray(Workspace *w, Value step, Value cell) {
    size_t height = w->stack.size;
    for (Value next; tag_of(next = op_shifted(w, step, cell)) != NONE && !same(next, cell);)
        push(w, &w->stack, cell = next);
    return collect(w, height);
}

Value op_lines(Workspace *w, Value shape, Value length) {
    static const int DIRECTIONS[][2] = {{1, 0}, {0, 1}, {1, 1}, {-1, 1}};
    int64_t columns = measure(w, nth(w, shape, 0)), rows = measure(w, nth(w, shape, 1));
    if (whole(length) > columns && whole(length) > rows)
        return list_at(0, 0);
    int64_t reach = measure(w, length) - 1;
    require(w, reach >= 0 && columns > 0 && rows > 0);
    spend(w, columns * rows);
    size_t height = w->stack.size;
    for (int way = 0; way < (reach ? 4 : 1); way++) {
        int across = DIRECTIONS[way][0], up = DIRECTIONS[way][1];
        for (int64_t y = 0; y < rows - up * reach; y++)
            for (int64_t x = across < 0 ? reach : 0; x < columns - (across > 0) * reach; x++) {
                Value line = new_list(w, length[0]);
                for (int64_t i = 0; i <= reach; i++)
                    items_of(w, line)[i] = number((y + up * i) * columns + x + across * i);
                push(w, &w->stack, line);
            }
    }
    return collect(w, height);
}
