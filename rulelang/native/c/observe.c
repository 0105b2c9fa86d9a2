/* Fills an array from a state, by a table of readings. It is the twin of runtime/reader.py.
 *
 * The table is a list of words from native/observing.py, in which one thing refers to another by
 * its offset. A record has its class's fields in order, after its kind if it is a reading. A tuple
 * has its length and then its items. */
#include "bridge.h"

#include <math.h>

/* In the order of `readings.Reading`. */
enum {
    UNFIT,
    NUMBER,
    ONE_OF,
    SEATS,
    WORD,
    CARD,
    CARDS,
    CONTENTS,
    SIZE,
    DEPTHS,
    TOP_CARD,
    MEMBERS,
    PLACE,
    OR_NONE,
    ITEMS,
    GROUP
};
enum { SQUASHED = 0, HALF_WAY = 4, DEEPEST = 32 };

typedef struct {
    const int64_t *at;
    uint64_t length;
} Tuple;

/* The first record of the table. */
typedef struct {
    int64_t seat_at, player_at, is_over_at, picks_at;
    int64_t sources, marks, picks, ranks, audiences, tops, places, divisors;
} Contents;

typedef struct {
    Workspace *w;
    Tuple words, ranks, audiences, tops, places, divisors;
    float *array;
    /* With a seat of -1, nothing is hidden. */
    int64_t size, seat, question;
    bool fits;
} Sight;

static const int64_t *record(Sight *s, int64_t offset, uint64_t length) {
    require(s->w, (uint64_t)offset <= s->words.length && length <= s->words.length - offset);
    return s->words.at + offset;
}

static Tuple tuple(Sight *s, int64_t offset) {
    uint64_t length = *record(s, offset, 1);
    return (Tuple){record(s, offset + 1, length), length};
}

static int64_t item(Sight *s, Tuple tuple, uint64_t index) {
    require(s->w, index < tuple.length);
    return tuple.at[index];
}

static float *entry(Sight *s, uint64_t at) {
    uint64_t place = item(s, s->places, at);
    require(s->w, place < (uint64_t)s->size);
    return s->array + place;
}

static void put(Sight *s, uint64_t at, int64_t value) {
    int64_t divisor = item(s, s->divisors, at);
    double scaled = (double)value;
    if (divisor == SQUASHED) {
        double root = sqrt(fabs(scaled));
        scaled = copysign(root / (root + HALF_WAY), scaled);
    } else if (divisor != 1) {
        scaled /= (double)divisor;
    }
    *entry(s, at) = (float)scaled;
}

static bool is_none(Value value) { return tag_of(value) == NONE; }

static bool is_among(Sight *s, int64_t audience) { return s->seat < 0 || audience >> s->seat & 1; }

static bool sees(Sight *s, uint64_t card) {
    uint64_t zone = s->w->where[checked_card(s->w, card)];
    if (zone >= s->w->program->groups_from || is_among(s, item(s, s->audiences, zone)))
        return true;
    if (!is_among(s, item(s, s->tops, zone)))
        return false;
    Value order = *slot(s->w, zone + s->w->program->listed_count);
    return length_of(order) && nth(s->w, order, length_of(order) - 1)[0] == card;
}

/* Copies take their entries in the order in which they come, so none can be told apart. */
static void number_card(Sight *s, uint64_t at, uint64_t card, int64_t number) {
    for (at += s->w->program->faces[checked_card(s->w, card)]; *entry(s, at); at++) {
    }
    put(s, at, number);
}

/* Copies are neighbours, so each name's count is that of one run. */
static void count_cards(Sight *s, uint64_t at, Value cards) {
    int64_t last = -1, count = 0;
    EACH_CARD (card, cards) {
        int64_t rank = item(s, s->ranks, card);
        count = rank == last ? count + 1 : 1;
        put(s, at + (last = rank), count);
    }
}

static void read_cards(Sight *s, uint64_t at, uint64_t unseen_at, Value cards) {
    Value seen = natural(0);
    EACH_CARD (card, cards)
        if (sees(s, card))
            seen |= bit_of(s->w, card);
    count_cards(s, at, seen);
    put(s, unseen_at, count_bits(cards ^ seen));
}

static void read_number(Sight *s, uint64_t at, int64_t low, int64_t high, Value value) {
    int64_t n = whole(value);
    s->fits &= !is_none(value) && low <= n && n <= high;
    put(s, at, Py_MAX(low, Py_MIN(n, high)));
}

static void read_word(Sight *s, uint64_t at, Tuple words, Value value) {
    for (uint64_t i = 0; tag_of(value) == TEXT && i < words.length; i++) {
        Tuple word = tuple(s, words.at[i]);
        bool is_it = word.length == length_of(value);
        for (uint64_t k = 0; is_it && k < word.length; k++)
            is_it = whole(nth(s->w, value, k)) == word.at[k];
        if (is_it) {
            put(s, at + i, 1);
            return;
        }
    }
    s->fits = false;
}

static void read_place(Sight *s, uint64_t at, uint64_t number_at, Tuple addresses, Value place) {
    if (place[0] >= s->w->program->groups_from) {
        Value home = *slot(s->w, place[0] + GROUP_HOME);
        int64_t index = index_in(s->w, *slot(s->w, home[0]), place);
        if (index < 0) {
            s->fits = false;
            return;
        }
        put(s, number_at, index + 1);
        place = home;
    }
    uint64_t index = 0;
    while (item(s, addresses, index) != whole(place))
        index++;
    put(s, at + index, 1);
}

static void read_sources(Sight *s, int64_t sources, uint64_t base, int depth);

static void read_value(Sight *s, int64_t reading, Value value, int depth) {
    Workspace *w = s->w;
    /* The table ends with some spare words, so that every reading can be taken as the longest. */
    const int64_t *fields = record(s, reading, 4), kind = *fields++;
    uint64_t at = fields[0];
    uint32_t length = length_of(value);
    require(w, depth < DEEPEST);
    if (is_none(value)) {
        s->fits &= kind != UNFIT && kind != NUMBER && kind != CARDS && kind != ITEMS;
        return;
    }
    switch (kind) {
    case NUMBER:
        read_number(s, at, fields[1], fields[2], value);
        break;
    case ONE_OF:
        put(s, at + value[0], 1);
        break;
    case SEATS:
        for (uint32_t i = 0; i < length; i++)
            *entry(s, at + nth(w, value, i)[0]) += 1;
        break;
    case WORD:
        read_word(s, at, tuple(s, fields[1]), value);
        break;
    case CARD:
        put(s, sees(s, value[0]) ? at + item(s, s->ranks, value[0]) : (uint64_t)fields[1], 1);
        break;
    case CARDS:
        read_cards(s, at, fields[1], value);
        break;
    case CONTENTS:
        count_cards(s, at, value);
        break;
    case SIZE:
        put(s, at, count_bits(value));
        break;
    case DEPTHS:
        for (uint32_t i = 1; i <= length; i++)
            number_card(s, at, nth(w, value, length - i)[0], i);
        break;
    case TOP_CARD:
        if (length && sees(s, nth(w, value, length - 1)[0]))
            put(s, at + item(s, s->ranks, nth(w, value, length - 1)[0]), 1);
        break;
    case MEMBERS:
        for (uint32_t i = 0; i < length; i++) {
            Value cards = *slot(w, nth(w, value, i)[0]);
            EACH_CARD (card, cards)
                number_card(s, at, card, i + 1);
        }
        break;
    case PLACE:
        read_place(s, at, fields[1], tuple(s, fields[2]), value);
        break;
    case OR_NONE:
        put(s, at, 1);
        read_value(s, fields[1], value, depth + 1);
        break;
    case ITEMS: {
        Tuple items = tuple(s, fields[1]);
        s->fits &= length <= items.length;
        put(s, at, length);
        for (uint32_t i = 0; i < Py_MIN(length, items.length); i++)
            read_value(s, items.at[i], nth(w, value, i), depth + 1);
        break;
    }
    case GROUP:
        read_sources(s, fields[0], value[0], depth + 1);
        break;
    default:
        s->fits = false;
    }
}

static void read_sources(Sight *s, int64_t offset, uint64_t base, int depth) {
    Tuple sources = tuple(s, offset);
    for (uint64_t i = 0; i < sources.length; i++) {
        const struct {
            int64_t address, reading, audience;
        } *source = (const void *)record(s, sources.at[i], 3);
        if (is_among(s, source->audience))
            read_value(s, source->reading, *slot(s->w, base + source->address), depth);
    }
}

static void read_marks(Sight *s, Tuple all) {
    for (uint64_t i = 0; i < all.length; i++) {
        const struct {
            int64_t card, place, sources;
        } *marks = (const void *)record(s, all.at[i], 3);
        if (!sees(s, marks->card))
            continue;
        if (marks->place)
            read_value(s, marks->place, natural(s->w->where[marks->card]), 0);
        read_sources(s, marks->sources, 0, 0);
    }
}

static void read_question(Sight *s) {
    const int64_t *question = record(s, s->question, 2);
    Tuple arguments = tuple(s, question[1]);
    put(s, question[0], 1);
    for (uint64_t i = 0; i < arguments.length; i++) {
        const struct {
            int64_t index, reading, is_private;
        } *argument = (const void *)record(s, arguments.at[i], 3);
        Value value = nth(s->w, s->w->cells[ASK], 3 + (uint64_t)argument->index);
        if (!is_none(value) &&
            (!argument->is_private || s->seat < 0 || s->seat == s->w->header.seat))
            read_value(s, argument->reading, value, 0);
    }
}

static void read_picks(Sight *s, uint64_t at, Tuple picks) {
    int64_t made = 0;
    for (uint64_t i = 0; i < picks.length; i++) {
        const struct {
            uint64_t made, choice, position, reading;
        } *pick = (const void *)record(s, picks.at[i], 4);
        if (is_none(*slot(s->w, pick->made + s->seat)))
            continue;
        s->fits &= (uint64_t)made == pick->position;
        put(s, at, ++made);
        read_value(s, pick->reading, *slot(s->w, pick->choice + s->seat), 0);
    }
}

static void observe_job(Workspace *w, void *data) {
    Sight *s = data;
    load(w, false);
    const Contents *table = (const void *)record(s, 0, sizeof(Contents) / sizeof(int64_t));
    s->ranks = tuple(s, table->ranks);
    s->audiences = tuple(s, table->audiences);
    s->tops = tuple(s, table->tops);
    s->places = tuple(s, item(s, tuple(s, table->places), Py_MAX(s->seat, 0)));
    s->divisors = tuple(s, table->divisors);
    if (s->seat >= 0)
        put(s, (uint64_t)table->seat_at + s->seat, 1);
    if (w->header.is_over)
        put(s, table->is_over_at, 1);
    if (w->header.seat >= 0) {
        put(s, (uint64_t)table->player_at + w->header.seat, 1);
        read_question(s);
        if (s->seat >= 0)
            read_picks(s, table->picks_at, tuple(s, table->picks));
    }
    read_sources(s, table->sources, 0, 0);
    read_marks(s, tuple(s, table->marks));
}

/* state._observe(table, offset of the question, seat or -1, array of zeros): whether all fits. */
PyObject *observe(PyObject *state, PyObject *const *args, Py_ssize_t count) {
    if (count != 4 || !PyBytes_Check(args[0]))
        return PyErr_Format(PyExc_TypeError, "expected a table, a question, a seat and an array");
    Sight s = {
        .question = PyLong_AsLongLong(args[1]), .seat = PyLong_AsLongLong(args[2]), .fits = true};
    s.words = (Tuple){(const void *)PyBytes_AS_STRING(args[0]),
                      PyBytes_GET_SIZE(args[0]) / sizeof(int64_t)};
    Py_buffer array;
    if (PyErr_Occurred() || PyObject_GetBuffer(args[3], &array, PyBUF_WRITABLE))
        return NULL;
    s.array = array.buf;
    s.size = array.len / sizeof(float);
    Desk *desk = desk_for(state);
    if (desk) {
        s.w = &desk->w;
        if (s.seat >= desk->w.program->players || !attempt(s.w, observe_job, &s))
            PyErr_SetString(PyExc_ValueError, "these readings are not for this state and array");
        put_back(desk);
    }
    PyBuffer_Release(&array);
    return PyErr_Occurred() ? NULL : PyBool_FromLong(s.fits);
}
