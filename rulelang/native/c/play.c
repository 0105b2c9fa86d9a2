/* Starting a game, listing its actions, and taking one. */
#include "bridge.h"

/* When the interpreter has given up: the same call, made in Python. */
PyObject *in_python(const char *name, PyObject *first, PyObject *second, PyObject *third) {
    if (PyErr_Occurred())
        return NULL;
    return PyObject_CallMethod(runtime.python, name,
                               third    ? "OOO"
                               : second ? "OO"
                                        : "(O)",
                               first, second, third);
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
    return state ? state : in_python("start", self->machine, seed, NULL);
}

/* With `tickets`, an outcome of chance is offered as often as it is likely. */
void list_offers(Workspace *w, bool tickets) {
    Value argument = tagged(TRUTH, tickets);
    w->offers.size = 0;
    run(w, nth(w, w->cells[ASK], 0)[0], &argument, 1);
    require(w, w->offers.size > 0);
}

void note_actions(Workspace *w) {
    w->offers.size = 0;
    if (!w->header.is_over)
        list_offers(w, false);
    note_offers(w, 0, w->offers.size, true);
}

/* What `note_actions` found, as a tuple. */
PyObject *noted_actions(Desk *desk) {
    PyObject *actions = PyTuple_New((Py_ssize_t)desk->w.offers.size);
    if (actions && !take_actions(desk, PySequence_Fast_ITEMS(actions)))
        Py_CLEAR(actions);
    return actions;
}

static void list_job(Workspace *w, void *data) {
    (void)data;
    load(w, false);
    note_actions(w);
}

PyObject *actions_of(PyObject *state, void *closure) {
    (void)closure;
    PyObject *actions = ATTRIBUTE(state, actions);
    if (actions && PyTuple_CheckExact(actions))
        return Py_NewRef(actions);
    Desk *desk = desk_for(state);
    if (!desk)
        return NULL;
    actions = attempt(&desk->w, list_job, NULL) ? noted_actions(desk) : NULL;
    put_back(desk);
    if (!actions)
        return in_python("actions", state, NULL, NULL);
    /* Another thread may have listed them meanwhile, and be using its tuple. */
    if (ATTRIBUTE(state, actions) && PyTuple_CheckExact(ATTRIBUTE(state, actions)))
        Py_DECREF(actions);
    else
        Py_XSETREF(ATTRIBUTE(state, actions), actions);
    return Py_NewRef(ATTRIBUTE(state, actions));
}

void carry_out(Workspace *w, PyObject *action) {
    Desk *desk = (Desk *)w;
    require(w, PyObject_TypeCheck(action, runtime.action));
    require(w, ATTRIBUTE(action, run) && ATTRIBUTE(action, values));
    Value values = encode(desk, ATTRIBUTE(action, values), 0);
    int64_t entry = index_of(desk->owner, ATTRIBUTE(action, run));
    run(w, (uint64_t)entry, items_of(w, values), length_of(values));
}

static void apply_job(Workspace *w, void *action) {
    load(w, true);
    carry_out(w, action);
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

/* A history with one more step. Nothing in it leads back to it, so the collector can skip it. */
PyObject *longer(PyObject *history, PyObject *action) {
    PyObject *link = PyTuple_Pack(2, history, action);
    if (link)
        PyObject_GC_UnTrack(link);
    return link;
}

static PyObject *applied(PyObject *state, PyObject *action) {
    Desk *desk = desk_for(state);
    if (!desk)
        return NULL;
    PyObject *next = NULL;
    if (attempt(&desk->w, apply_job, action) && repack(desk))
        next = new_state(desk, longer(ATTRIBUTE(state, history), action), ATTRIBUTE(state, trace));
    put_back(desk);
    return next ? next : in_python("apply", state, action, NULL);
}

PyObject *apply(PyObject *state, PyObject *action) {
    PyObject *actions = actions_of(state, NULL);
    if (!actions)
        return NULL;
    PyObject *chosen = among(actions, action);
    PyObject *next = chosen ? applied(state, chosen) : NULL;
    if (!chosen && !PyErr_Occurred())
        next = PyObject_CallMethod(state, "_apply_words", "(O)", action);
    Py_DECREF(actions);
    return next;
}
