/* Starting a game, listing its actions, taking one, and playing it out. */
#include "bridge.h"

/* A playout's first steps keep the GIL, as most are soon over. Then it is let go for so many. */
enum { FIRST_STEPS = 128, LATER_STEPS = 2048 };
/* Dead lists that a playout lets pile up, few enough to stay in the processor's cache. */
enum { GARBAGE = 512 };

/* When the interpreter has given up: the same call, made in Python. */
static PyObject *in_python(const char *name, PyObject *first, PyObject *second) {
    if (PyErr_Occurred())
        return NULL;
    return PyObject_CallMethod(runtime.python, name, second ? "OO" : "(O)", first, second);
}

typedef struct {
    int64_t entry;
    /* The generator is `seed` scrambled, unless it is given. */
    PyObject *generator, *names;
    uint64_t seed;
} Beginning;

static void begin_job(Workspace *w, void *data) {
    Beginning *how = data;
    load(w, true);
    w->cells[RANDOM] =
        how->generator ? encode((Desk *)w, how->generator, 0) : natural(scramble(how->seed));
    w->cells[NAMES] = encode((Desk *)w, how->names, 0);
    run(w, (uint64_t)how->entry, NULL, 0);
    settle(w);
}

/* The first state, or NULL with no exception if the interpreter gave up. */
static PyObject *begun(Interpreter *self, Beginning how, PyObject *origin) {
    Desk *desk = take_desk(self, self->opening);
    if (!desk)
        return NULL;
    PyObject *state = NULL;
    if (attempt(&desk->w, begin_job, &how) && repack(desk))
        state = new_state(desk, PyTuple_Pack(2, Py_None, origin), NULL);
    put_back(desk);
    return state;
}

PyObject *begin(Interpreter *self, PyObject *args) {
    PyObject *entry, *origin;
    Beginning how = {0};
    if (!PyArg_ParseTuple(args, "OOOO", &entry, &how.generator, &how.names, &origin))
        return NULL;
    how.entry = index_of(self, entry);
    PyObject *state = begun(self, how, origin);
    return state || PyErr_Occurred() ? state : Py_NewRef(Py_None);
}

/* `begin`, for the setup and a plain seed. The setup's entry is the second. */
PyObject *start(Interpreter *self, PyObject *seed) {
    Beginning how = {1, NULL, Py_None, PyLong_AsUnsignedLongLongMask(seed)};
    if (PyErr_Occurred())
        return NULL;
    PyObject *no_scenario = PyUnicode_New(0, 0);
    PyObject *origin = PyTuple_Pack(2, seed, no_scenario);
    PyObject *state = origin ? begun(self, how, origin) : NULL;
    Py_XDECREF(origin);
    Py_DECREF(no_scenario);
    return state ? state : in_python("start", self->machine, seed);
}

/* With `tickets`, an outcome of chance is offered as often as it is likely. */
static void list_offers(Workspace *w, bool tickets) {
    Value argument = tagged(TRUTH, tickets);
    w->offers.size = 0;
    run(w, nth(w, w->cells[ASK], 0)[0], &argument, 1);
    require(w, w->offers.size > 0);
}

static void list_job(Workspace *w, void *data) {
    (void)data;
    load(w, false);
    w->offers.size = 0;
    if (!w->header.is_over)
        list_offers(w, false);
    note_offers(w, 0, w->offers.size, true);
}

PyObject *actions_of(PyObject *state, void *closure) {
    (void)closure;
    PyObject *actions = ATTRIBUTE(state, actions);
    if (actions && PyTuple_CheckExact(actions))
        return Py_NewRef(actions);
    Desk *desk = desk_for(state);
    if (!desk)
        return NULL;
    actions =
        attempt(&desk->w, list_job, NULL) ? PyTuple_New((Py_ssize_t)desk->w.offers.size) : NULL;
    if (actions && !take_actions(desk, PySequence_Fast_ITEMS(actions)))
        Py_CLEAR(actions);
    put_back(desk);
    if (!actions)
        return in_python("actions", state, NULL);
    Py_XSETREF(ATTRIBUTE(state, actions), Py_NewRef(actions));
    return actions;
}

static void apply_job(Workspace *w, void *data) {
    Desk *desk = (Desk *)w;
    PyObject *action = data;
    require(w, PyObject_TypeCheck(action, runtime.action));
    require(w, ATTRIBUTE(action, run) && ATTRIBUTE(action, values));
    load(w, true);
    Value values = encode(desk, ATTRIBUTE(action, values), 0);
    int64_t entry = index_of(desk->owner, ATTRIBUTE(action, run));
    run(w, (uint64_t)entry, items_of(w, values), length_of(values));
    settle(w);
}

/* The legal action that is this object or has its text, as a borrowed reference; or NULL. */
static PyObject *among(PyObject *actions, PyObject *action) {
    Py_ssize_t count = PyTuple_GET_SIZE(actions);
    for (Py_ssize_t i = 0; i < count; i++)
        if (PyTuple_GET_ITEM(actions, i) == action)
            return action;
    for (Py_ssize_t i = 0; i < count && PyUnicode_Check(action); i++)
        if (PyObject_RichCompareBool(PyTuple_GET_ITEM(actions, i), action, Py_EQ))
            return PyErr_Occurred() ? NULL : PyTuple_GET_ITEM(actions, i);
    return NULL;
}

static PyObject *applied(PyObject *state, PyObject *action) {
    Desk *desk = desk_for(state);
    if (!desk)
        return NULL;
    PyObject *next = NULL;
    if (attempt(&desk->w, apply_job, action) && repack(desk))
        next = new_state(desk, PyTuple_Pack(2, ATTRIBUTE(state, history), action),
                         ATTRIBUTE(state, trace));
    put_back(desk);
    return next ? next : in_python("apply", state, action);
}

PyObject *apply(PyObject *state, PyObject *action) {
    PyObject *actions = actions_of(state, NULL);
    if (!actions)
        return NULL;
    PyObject *chosen = among(actions, action);
    PyObject *next = chosen ? applied(state, chosen) : in_python("apply_words", state, action);
    Py_DECREF(actions);
    return next;
}

/* A stretch of a playout: at most `most` steps, and about a tank of fuel. */
typedef struct {
    uint64_t generator, next_generator;
    uint32_t most, steps;
} Stretch;

static void stretch_job(Workspace *w, void *data) {
    Stretch *stretch = data;
    const Program *program = w->program;
    int64_t fuel = program->limits.fuel;
    load(w, true);
    stretch->next_generator = stretch->generator;
    for (stretch->steps = 0; stretch->steps < stretch->most && fuel > 0; stretch->steps++) {
        if (tag_of(w->cells[ASK]) == OBJECT)
            break;
        if (w->top - program->heap_from > w->header.kept + GARBAGE)
            compact(w);
        list_offers(w, true);
        fuel -= program->limits.fuel - w->fuel;
        size_t chosen = below(&stretch->next_generator, (uint32_t)w->offers.size), first = chosen;
        Value offer = w->offers.at[chosen];
        const struct Rule *rule = program->rules + offer[TOP];
        while (rule->is_numbered && first && w->offers.at[first - 1][TOP] == offer[TOP])
            first--;
        note_offers(w, first, chosen + 1, false);
        run(w, (uint64_t)rule->entry, items_of(w, offer), length_of(offer));
        fuel -= program->limits.fuel - w->fuel;
    }
    settle(w);
}

/* Play a stretch, and add its actions to a history. False if the interpreter gave up. */
static bool play_stretch(Desk *desk, Stretch *stretch, PyObject **history) {
    PyThreadState *thread = stretch->most > FIRST_STEPS ? PyEval_SaveThread() : NULL;
    bool is_played = attempt(&desk->w, stretch_job, stretch);
    if (thread)
        PyEval_RestoreThread(thread);
    if (!is_played || !repack(desk) || (thread && PyErr_CheckSignals()))
        return false;
    PyObject *actions[LATER_STEPS];
    memset(actions, 0, stretch->steps * sizeof *actions);
    is_played = take_actions(desk, actions);
    for (uint32_t i = 0; i < stretch->steps; i++) {
        PyObject *link = is_played ? PyTuple_New(2) : NULL;
        if ((is_played = link)) {
            PyTuple_SET_ITEM(link, 0, *history);
            PyTuple_SET_ITEM(link, 1, actions[i]);
            /* Nothing leads back to a history, so the collector need not go through it. */
            PyObject_GC_UnTrack(*history = link);
        } else {
            Py_XDECREF(actions[i]);
        }
    }
    return is_played;
}

static PyObject *played_out(PyObject *state, PyObject *seed) {
    Stretch stretch = {scramble(PyLong_AsUnsignedLongLongMask(seed) ^ 0x5DEECE66D), 0, FIRST_STEPS,
                       0};
    Desk *desk = desk_for(state);
    if (!desk)
        return NULL;
    PyObject *history = Py_NewRef(ATTRIBUTE(state, history)), *last = NULL;
    int64_t left = desk->w.program->limits.decisions;
    while (!last && play_stretch(desk, &stretch, &history) && (left -= stretch.steps) > 0) {
        if (desk->w.header.is_over &&
            !(last = new_state(desk, Py_NewRef(history), ATTRIBUTE(state, trace))))
            break;
        stretch = (Stretch){stretch.next_generator, 0, LATER_STEPS, 0};
    }
    Py_DECREF(history);
    put_back(desk);
    return last ? last : in_python("playout", state, seed);
}

PyObject *playout(PyObject *state, PyObject *const *args, Py_ssize_t count, PyObject *names) {
    if (count == 1 && !names && PyLong_CheckExact(args[0]))
        return played_out(state, args[0]);
    PyObject *checked = PyObject_GetAttrString(runtime.python, "seed");
    PyObject *seed = checked ? PyObject_Vectorcall(checked, args, (size_t)count, names) : NULL;
    PyObject *last = seed ? played_out(state, seed) : NULL;
    Py_XDECREF(checked);
    Py_XDECREF(seed);
    return last;
}
