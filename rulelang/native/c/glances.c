/* Making the states that only the lookahead sees, listing their actions, and weighing them. */
#include "lookahead.h"

/* A glance is soon gone, so it keeps more dead cells than a state before they are thrown out. */
enum { SLACK = 256 };
/* The children of a glance among which a step is sought before it is taken. */
enum { LATEST = 4 };
/* In bytes: what a glance has to spare, so that its memory fits the next; and all that is kept. */
enum { SPARE_ROOM = 64 * sizeof(Value), MOST_UNUSED = 1 << 21 };

static const double DECISIVE = 1e18;

/* Glances that are no longer in use, each of which has the next for its parent. */
static Glance *unused;
static size_t unused_room;

static void retire(Glance *glance) {
    if (glance->parent) {
        Glance **link = &glance->parent->child;
        while (*link != glance)
            link = &(*link)->sibling;
        *link = glance->sibling;
        Py_DECREF(glance->parent);
    }
    Py_XDECREF(glance->action);
    Py_XDECREF(glance->state);
    Py_XDECREF(glance->actions);
    if (unused_room + glance->room > MOST_UNUSED) {
        free(glance);
        return;
    }
    unused_room += glance->room;
    glance->parent = unused;
    unused = glance;
}

PyTypeObject GlanceType = {
    .ob_base = PyVarObject_HEAD_INIT(NULL, 0).tp_name = "rulelang.native.Glance",
    .tp_basicsize = sizeof(Glance),
    .tp_dealloc = (destructor)retire,
};

/* What a job has left on the look's desk. */
static Glance *new_glance(Look *look) {
    const Workspace *w = &look->desk->w;
    Glance *glance = unused;
    size_t size = packed_size(w->program, &w->header), room = glance ? glance->room : 0;
    if (glance) {
        unused = glance->parent;
        unused_room -= room;
    }
    if (room < size) {
        free(glance);
        if (!(glance = malloc(sizeof(Glance) + (room = size + SPARE_ROOM)))) {
            PyErr_NoMemory();
            fail(look);
        }
    }
    *glance = (Glance){.size = size, .room = room};
    pack(w, glance->packed);
    look->unpacked = glance;
    return hold(look, &look->passing, PyObject_Init((PyObject *)glance, &GlanceType));
}

static void tidy_job(Workspace *w, void *packed) {
    unpack(w, PyBytes_AS_STRING(packed), (size_t)PyBytes_GET_SIZE(packed));
    compact(w);
    write_header(w);
}

/* A state that has outgrown the interpreter is left to Python. */
Glance *glance_at(Look *look, PyObject *state) {
    if (!Py_IS_TYPE(state, runtime.state) || !header_of(state) ||
        ATTRIBUTE(state, interpreter) != (PyObject *)look->interpreter ||
        !attempt(&look->desk->w, tidy_job, ATTRIBUTE(state, packed)))
        fail(look);
    Glance *glance = new_glance(look);
    glance->state = Py_NewRef(state);
    if (ATTRIBUTE(state, actions) && PyTuple_CheckExact(ATTRIBUTE(state, actions)))
        glance->actions = Py_NewRef(ATTRIBUTE(state, actions));
    return glance;
}

/* The glance keeps its state, so the reference is borrowed. */
PyObject *state_of(Look *look, Glance *glance) {
    if (glance->state)
        return glance->state;
    PyObject *before = state_of(look, glance->parent);
    PyObject *packed = PyBytes_FromStringAndSize(glance->packed, (Py_ssize_t)glance->size);
    PyObject *history = packed ? longer(ATTRIBUTE(before, history), glance->action) : NULL;
    Py_XSETREF(look->desk->packed, packed);
    look->desk->is_unpacked = false;
    if (!(glance->state = new_state(look->desk, history, ATTRIBUTE(before, trace))))
        fail(look);
    return glance->state;
}

/* What a job is to do with a glance: take an action, or weigh it for a seat. */
typedef struct {
    Look *look;
    const Glance *glance;
    PyObject *action;
    int seat;
    Value result;
} Errand;

static void set_out(Workspace *w, const Errand *errand) {
    if (errand->look->unpacked == errand->glance) {
        w->top = w->program->heap_from + w->header.heap_size;
        return;
    }
    errand->look->unpacked = NULL;
    unpack(w, errand->glance->packed, errand->glance->size);
    errand->look->unpacked = errand->glance;
}

static void list_job(Workspace *w, void *errand) {
    set_out(w, errand);
    note_actions(w);
}

/* The glance keeps its actions, so the reference is borrowed. */
PyObject *actions_in(Look *look, Glance *glance) {
    if (glance->actions)
        return glance->actions;
    Errand errand = {.look = look, .glance = glance};
    if (attempt(&look->desk->w, list_job, &errand))
        glance->actions = noted_actions(look->desk);
    if (!glance->actions && !PyErr_Occurred())
        glance->actions = actions_of(state_of(look, glance), NULL);
    if (!glance->actions)
        fail(look);
    return glance->actions;
}

static void step_job(Workspace *w, void *data) {
    Errand *errand = data;
    set_out(w, errand);
    errand->look->unpacked = NULL;
    carry_out(w, errand->action);
    if (w->top - w->program->heap_from > w->header.kept + SLACK)
        compact(w);
    write_header(w);
}

static bool is_among(PyObject *actions, PyObject *action) {
    for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(actions); i++)
        if (PyTuple_GET_ITEM(actions, i) == action)
            return true;
    return false;
}

Glance *after(Look *look, Glance *glance, PyObject *action) {
    Errand errand = {.look = look, .glance = glance, .action = action};
    look->steps++;
    /* A change of plan begins as the best line does, and that is still held. */
    Glance *known = glance->child;
    for (int i = 0; known && i < LATEST; i++, known = known->sibling)
        if (known->action == action)
            return hold(look, &look->passing, Py_NewRef(known));
    if (!is_among(actions_in(look, glance), action) || !attempt(&look->desk->w, step_job, &errand))
        return glance_at(look, hold(look, &look->passing, apply(state_of(look, glance), action)));
    Glance *next = new_glance(look);
    next->parent = (Glance *)Py_NewRef(glance);
    next->action = Py_NewRef(action);
    next->sibling = glance->child;
    glance->child = next;
    return next;
}

static void weigh_job(Workspace *w, void *data) {
    Errand *errand = data;
    Value seat = number(errand->seat);
    set_out(w, errand);
    errand->result = run(w, (uint64_t)errand->look->standing, &seat, 1);
    require(w, tag_of(errand->result) == POSITIVE || tag_of(errand->result) == NEGATIVE);
}

double worth(Look *look, Glance *glance, int seat) {
    Errand errand = {.look = look, .glance = glance, .seat = seat};
    int64_t lead = 0;
    if ((!header_in(glance)->is_over || find_lead(look, glance, seat, &lead)) &&
        (!look->has_standing || attempt(&look->desk->w, weigh_job, &errand)))
        return (double)whole(errand.result) + DECISIVE * (double)lead;
    PyObject *value = PyObject_CallFunction(look->worth, "Oi", state_of(look, glance), seat);
    return PyFloat_AsDouble(hold(look, &look->passing, value));
}
