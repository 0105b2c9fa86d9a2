/* Random play to the end of a game, in place.
 *
 * Few ask for a playout's history, and making it takes as long as the play. So the last state
 * holds a list of the first state and the seed, and the game is played again for whoever asks. */
#include "bridge.h"

/* The first steps keep the GIL, as many games are soon over. Then it is let go for so many. */
enum { FIRST_STEPS = 128, LATER_STEPS = 2048 };
/* Dead lists that may pile up, few enough to stay in the processor's cache. */
enum { GARBAGE = 512 };
#define PLAYOUT_STREAM 0x5DEECE66D

/* At most `most` steps, and about a tank of fuel. */
typedef struct {
    uint64_t generator, next_generator;
    uint32_t most, steps;
    bool is_noted;
} Stretch;

static void note_choice(Workspace *w, size_t chosen) {
    size_t first = chosen;
    uint64_t rule = w->offers.at[chosen][TOP];
    while (w->program->rules[rule].is_numbered && first && w->offers.at[first - 1][TOP] == rule)
        first--;
    note_offers(w, first, chosen + 1, false);
}

/* Take one action at random, and give the fuel that this took. */
inline int64_t random_step(Workspace *w, uint64_t *generator, bool is_noted) {
    const Program *program = w->program;
    if (w->top - program->heap_from > w->header.kept + GARBAGE)
        compact(w);
    list_offers(w, true);
    int64_t listing = program->limits.fuel - w->fuel;
    size_t chosen = below(generator, (uint32_t)w->offers.size);
    if (is_noted)
        note_choice(w, chosen);
    Value offer = w->offers.at[chosen];
    run(w, (uint64_t)program->rules[offer[TOP]].entry, items_of(w, offer), length_of(offer));
    return listing + program->limits.fuel - w->fuel;
}

static void stretch_job(Workspace *w, void *data) {
    Stretch *stretch = data;
    int64_t fuel = w->program->limits.fuel;
    load(w, true);
    stretch->next_generator = stretch->generator;
    for (stretch->steps = 0; stretch->steps < stretch->most && fuel > 0; stretch->steps++) {
        if (tag_of(w->cells[ASK]) == OBJECT)
            break;
        fuel -= random_step(w, &stretch->next_generator, stretch->is_noted);
    }
    settle(w);
}

static bool add_to_history(Desk *desk, uint32_t count, PyObject **history) {
    PyObject *actions[LATER_STEPS];
    memset(actions, 0, count * sizeof *actions);
    bool is_fine = take_actions(desk, actions);
    for (uint32_t i = 0; i < count; i++) {
        PyObject *link = is_fine ? longer(*history, actions[i]) : NULL;
        if ((is_fine = link))
            Py_SETREF(*history, link);
        Py_XDECREF(actions[i]);
    }
    return is_fine;
}

/* Play the desk's game to its end, and add to `history` if there is one. False if it gave up. */
static bool play_out(Desk *desk, PyObject *seed, PyObject **history) {
    uint64_t generator = scramble(PyLong_AsUnsignedLongLongMask(seed) ^ PLAYOUT_STREAM);
    Stretch stretch = {.generator = generator, .most = FIRST_STEPS, .is_noted = history};
    for (int64_t left = desk->w.program->limits.decisions;; stretch.most = LATER_STEPS) {
        PyThreadState *thread = stretch.most > FIRST_STEPS ? PyEval_SaveThread() : NULL;
        bool is_played = attempt(&desk->w, stretch_job, &stretch);
        if (thread)
            PyEval_RestoreThread(thread);
        if (!is_played || (left -= stretch.steps) <= 0 || !repack(desk) ||
            (history && !add_to_history(desk, stretch.steps, history)))
            return false;
        if (desk->w.header.is_over || PyErr_CheckSignals())
            return desk->w.header.is_over;
        stretch.generator = stretch.next_generator;
    }
}

static PyObject *played_out(PyObject *state, PyObject *seed, bool is_noted) {
    Desk *desk = desk_for(state);
    if (!desk)
        return NULL;
    PyObject *last = NULL, *history = is_noted ? history_of(state, NULL) : PyList_New(2);
    if (history && !is_noted) {
        PyList_SET_ITEM(history, 0, Py_NewRef(state));
        PyList_SET_ITEM(history, 1, Py_NewRef(seed));
    }
    if (history && play_out(desk, seed, is_noted ? &history : NULL))
        last = new_state(desk, Py_NewRef(history), ATTRIBUTE(state, trace));
    Py_XDECREF(history);
    put_back(desk);
    return last ? last : in_python("playout", state, seed, NULL);
}

PyObject *history_of(PyObject *state, void *closure) {
    (void)closure;
    PyObject *history = header_of(state) ? Py_NewRef(ATTRIBUTE(state, history)) : NULL;
    if (!history || !PyList_CheckExact(history))
        return history;
    PyObject *first, *seed, *last = NULL;
    if (PyArg_Parse(history, "(O!O)", runtime.state, &first, &seed))
        last = played_out(first, seed, true);
    Py_SETREF(history, last ? PyObject_GetAttrString(last, "_history") : NULL);
    Py_XDECREF(last);
    if (history)
        Py_SETREF(ATTRIBUTE(state, history), Py_NewRef(history));
    return history;
}

PyObject *playout(PyObject *state, PyObject *const *args, Py_ssize_t count, PyObject *names) {
    const Header *header = header_of(state);
    if (!header)
        return NULL;
    /* Playing again would mark coverage's points again. */
    Interpreter *self = (Interpreter *)ATTRIBUTE(state, interpreter);
    bool is_noted = header->is_over || self->program.point_count;
    if (count == 1 && !names && PyLong_CheckExact(args[0]))
        return played_out(state, args[0], is_noted);
    PyObject *checked = PyObject_GetAttrString(runtime.python, "seed");
    PyObject *seed = checked ? PyObject_Vectorcall(checked, args, (size_t)count, names) : NULL;
    PyObject *last = seed ? played_out(state, seed, is_noted) : NULL;
    Py_XDECREF(checked);
    Py_XDECREF(seed);
    return last;
}
