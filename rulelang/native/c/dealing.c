/* Which cards have left hidden zones, and a fresh deal of them, for runtime/sampler.py. */
#include "bridge.h"

struct Watch {
    /* A byte for each zone, which is set if some seat cannot see it. */
    const char *is_hidden;
    Py_ssize_t zone_count;
    /* Four cells for each: the card, its zone, where it goes, and the cards that lay with it. */
    Buffer departures;
    PyObject *actions, *entry, *generator;
    /* How many of the actions were taken before the last turn began, or -1 if none has begun. */
    Py_ssize_t turn_from;
};

void note_departure(Workspace *w, uint64_t card, uint64_t origin, uint64_t to) {
    struct Watch *watch = w->watch;
    if (origin >= (uint64_t)watch->zone_count || !watch->is_hidden[origin])
        return;
    Value bag = op_bag(w, natural(origin)), bit = bit_of(w, card);
    Value cells[] = {natural(card), natural(origin), natural(to), any_bit(bag & bit) ? bag : bit};
    for (size_t i = 0; i < Py_ARRAY_LENGTH(cells); i++)
        push(w, &watch->departures, cells[i]);
}

static void run_step(Workspace *w, PyObject *entry, Value values) {
    w->fuel = w->program->limits.fuel;
    run(w, (uint64_t)index_of(((Desk *)w)->owner, entry), items_of(w, values), length_of(values));
    settle(w);
}

static void replay_job(Workspace *w, void *data) {
    struct Watch *watch = data;
    watch->departures.size = 0;
    watch->turn_from = -1;
    load(w, true);
    if (watch->entry != Py_None) {
        w->cells[RANDOM] = encode((Desk *)w, watch->generator, 0);
        run_step(w, watch->entry, list_at(0, 0));
    }
    for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(watch->actions); i++) {
        PyObject *action = PyTuple_GET_ITEM(watch->actions, i);
        require(w, PyObject_TypeCheck(action, runtime.action));
        require(w, ATTRIBUTE(action, run) && ATTRIBUTE(action, values));
        Value turns = w->cells[TURNS];
        run_step(w, ATTRIBUTE(action, run), encode((Desk *)w, ATTRIBUTE(action, values), 0));
        if (!same(turns, w->cells[TURNS]))
            watch->turn_from = i + 1;
    }
}

/* What leaves hidden zones in some actions from a state; or if given an entry, from the start. */
PyObject *departures(PyObject *state, PyObject *args) {
    struct Watch watch = {0};
    if (!header_of(state) ||
        !PyArg_ParseTuple(args, "y#O!OO", &watch.is_hidden, &watch.zone_count, &PyTuple_Type,
                          &watch.actions, &watch.entry, &watch.generator))
        return NULL;
    Interpreter *self = (Interpreter *)ATTRIBUTE(state, interpreter);
    Desk *desk = watch.entry == Py_None ? desk_for(state) : take_desk(self, self->opening);
    if (!desk)
        return NULL;
    desk->w.watch = &watch;
    bool is_done = attempt(&desk->w, replay_job, &watch);
    desk->w.watch = NULL;
    put_back(desk);
    PyObject *found = is_done ? PyList_New((Py_ssize_t)watch.departures.size / 4) : NULL;
    for (Py_ssize_t i = 0; found && i < PyList_GET_SIZE(found); i++) {
        const Value *cells = watch.departures.at + 4 * i, *bag = cells + 3;
        PyObject *item =
            Py_BuildValue("LLLN", (long long)whole(cells[0]), (long long)whole(cells[1]),
                          (long long)whole(cells[2]), decode(self, &bag));
        if (item)
            PyList_SET_ITEM(found, i, item);
        else
            Py_CLEAR(found);
    }
    free(watch.departures.at);
    if (found)
        return Py_BuildValue("Nn", found, watch.turn_from);
    return PyErr_Occurred() ? NULL : Py_NewRef(Py_None);
}

typedef struct {
    PyObject *zones, *pools;
    uint64_t order, seed;
} Deal;

static bool has_order(Workspace *w, uint64_t zone) { return zone >= w->program->listed_from; }

/* A listed zone's cards that lie at the bottom (0), or on top (1). */
static Value *placed(Workspace *w, uint64_t zone, uint32_t end) {
    return slot(w, zone + (2 - end) * (uint64_t)w->program->listed_count);
}

static uint64_t zone_at(Workspace *w, const Deal *deal, Py_ssize_t index) {
    uint64_t zone = encode((Desk *)w, PyTuple_GET_ITEM(deal->zones, index), 0)[0];
    require(w, BOX <= zone && zone < w->program->groups_from);
    return zone;
}

/* The cards of the hidden zones, in the order of `Unseen.cards`. Returns their number. */
static uint32_t list_places(Workspace *w, const Deal *deal, uint32_t *places) {
    uint32_t count = 0;
    for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(deal->zones); i++) {
        uint64_t zone = zone_at(w, deal, i);
        for (uint32_t end = 0; end < 2 && has_order(w, zone); end++)
            for (uint32_t at = 0; at < length_of(*placed(w, zone, end)); at++) {
                require(w, count < MOST_CARDS);
                places[count++] = checked_card(w, nth(w, *placed(w, zone, end), at)[0]);
            }
        Value loose = op_bag(w, natural(zone));
        EACH_CARD (card, loose) {
            require(w, count < MOST_CARDS);
            places[count++] = checked_card(w, card);
        }
    }
    return count;
}

static void deal_job(Workspace *w, void *data) {
    const Deal *deal = data;
    uint32_t places[MOST_CARDS], new[MOST_CARDS], cards[MOST_CARDS];
    uint64_t generator = scramble(deal->order);
    load(w, true);
    uint32_t count = list_places(w, deal, places);
    for (uint32_t card = 0; card < MOST_CARDS; card++)
        new[card] = card;
    for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(deal->pools); i++) {
        Value pool = encode((Desk *)w, PyTuple_GET_ITEM(deal->pools, i), 0);
        uint32_t left = 0;
        EACH_CARD (card, pool) {
            uint32_t checked = checked_card(w, card);
            cards[left++] = checked;
        }
        for (uint32_t at = 0; at < count && left; at++)
            if (pool[places[at] / 64] >> places[at] % 64 & 1) {
                uint32_t index = below(&generator, left);
                new[places[at]] = cards[index];
                cards[index] = cards[--left];
            }
    }
    for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(deal->zones); i++) {
        uint64_t zone = zone_at(w, deal, i);
        Value before = *slot(w, zone), after = natural(0);
        EACH_CARD (card, before) {
            after |= bit_of(w, new[checked_card(w, card)]);
            w->where[new[card]] = (uint16_t)zone;
        }
        *slot(w, zone) = after;
        for (uint32_t end = 0; end < 2 && has_order(w, zone); end++) {
            Value old = *placed(w, zone, end), list = new_list(w, length_of(old));
            for (uint32_t at = 0; at < length_of(old); at++)
                items_of(w, list)[at] = natural(new[checked_card(w, nth(w, old, at)[0])]);
            *placed(w, zone, end) = list;
        }
    }
    w->cells[RANDOM] = natural(scramble(deal->seed));
    settle(w);
}

/* The state in which the cards of each pool have changed places at random, or None. */
PyObject *shuffled(PyObject *state, PyObject *args) {
    Deal deal;
    unsigned long long order, seed;
    PyObject *step;
    if (!PyArg_ParseTuple(args, "O!O!KKO", &PyTuple_Type, &deal.zones, &PyTuple_Type, &deal.pools,
                          &order, &seed, &step))
        return NULL;
    deal.order = order;
    deal.seed = seed;
    Desk *desk = desk_for(state);
    if (!desk)
        return NULL;
    PyObject *next = NULL;
    if (attempt(&desk->w, deal_job, &deal) && repack(desk))
        next = new_state(desk, longer(ATTRIBUTE(state, history), step), ATTRIBUTE(state, trace));
    put_back(desk);
    return next || PyErr_Occurred() ? next : Py_NewRef(Py_None);
}
