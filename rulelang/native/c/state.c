/* The methods of `NativeState`, each of which stands in for one of `State`'s. */
#include "bridge.h"
#include <structmember.h>

Runtime runtime;

static PyObject *player(PyObject *state, void *closure) {
    (void)closure;
    const Header *header = header_of(state);
    return !header ? NULL : header->seat < 0 ? Py_NewRef(Py_None) : PyLong_FromLong(header->seat);
}

static PyObject *is_over(PyObject *state, void *closure) {
    (void)closure;
    const Header *header = header_of(state);
    return header ? PyBool_FromLong(header->is_over) : NULL;
}

static PyObject *is_chance(PyObject *state, void *closure) {
    (void)closure;
    const Header *header = header_of(state);
    return header ? PyBool_FromLong(header->seat < 0 && !header->is_over) : NULL;
}

static PyObject *is_mid_action(PyObject *state, void *closure) {
    (void)closure;
    const Header *header = header_of(state);
    return header ? PyBool_FromLong(header->is_mid_action) : NULL;
}

static PyObject *question(PyObject *state, void *closure) {
    (void)closure;
    const Header *header = header_of(state);
    if (!header)
        return NULL;
    PyObject *objects = ((Interpreter *)ATTRIBUTE(state, interpreter))->objects;
    if (header->is_over)
        return PySequence_GetItem(PyTuple_GET_ITEM(objects, 0), 0);
    return Py_XNewRef(PyTuple_GetItem(objects, header->question));
}

static PyObject *slots(PyObject *state, void *closure) {
    (void)closure;
    if (!ATTRIBUTE(state, slots)) {
        PyObject *decoded = decode_slots(state, -1);
        if (!decoded)
            return NULL;
        Py_XSETREF(ATTRIBUTE(state, slots), decoded);
    }
    return Py_NewRef(ATTRIBUTE(state, slots));
}

static PyObject *one_slot(PyObject *state, PyObject *index) {
    Py_ssize_t address = PyLong_AsSsize_t(index);
    return PyErr_Occurred() ? NULL : decode_slots(state, address);
}

static PyObject *turns(PyObject *state, void *closure) {
    (void)closure;
    const Header *header = header_of(state);
    if (!header)
        return NULL;
    size_t offset = sizeof(Header) + TURNS * sizeof(Value);
    int64_t count;
    if ((size_t)Py_SIZE(ATTRIBUTE(state, packed)) < offset + sizeof count)
        return PyErr_Format(PyExc_TypeError, "this state was not made by a game");
    memcpy(&count, (const char *)header + offset, sizeof count);
    return PyLong_FromLongLong(count);
}

static void key_job(Workspace *w, void *counts_turns) {
    load(w, false);
    flatten(w, w->cells[ASK], 0);
    for (uint32_t at = RESULT; at < w->header.slot_count; at++)
        if (at != TURNS || counts_turns == Py_True)
            flatten(w, w->cells[at], 0);
}

/* Seven bits to a byte, since a proof keeps a key for each position. */
static PyObject *exact_key(PyObject *state, PyObject *counts_turns) {
    Desk *desk = desk_for(state);
    if (!desk)
        return NULL;
    const Buffer *flat = &desk->w.flat;
    unsigned char *bytes =
        attempt(&desk->w, key_job, counts_turns) ? malloc(flat->size * WORDS * 10) : NULL;
    Py_ssize_t size = 0;
    for (size_t i = 0; bytes && i < flat->size * WORDS; i++) {
        uint64_t word = flat->at[i / WORDS][i % WORDS];
        for (word = i % WORDS == TOP ? word << 8 | word >> 56 : word; word > 127; word >>= 7)
            bytes[size++] = (unsigned char)(word | 128);
        bytes[size++] = (unsigned char)word;
    }
    PyObject *key = bytes ? PyBytes_FromStringAndSize((char *)bytes, size) : NULL;
    free(bytes);
    put_back(desk);
    return size ? key : in_python("_exact_key", state, counts_turns, NULL);
}

typedef struct {
    PyObject *function, *seat;
    Value result;
} Measuring;

static void measure_job(Workspace *w, void *data) {
    Measuring *job = data;
    load(w, false);
    Value seat = encode((Desk *)w, job->seat, 0);
    job->result = run(w, (uint64_t)index_of(((Desk *)w)->owner, job->function), &seat, 1);
    require(w, tag_of(job->result) == POSITIVE || tag_of(job->result) == NEGATIVE ||
                   tag_of(job->result) == TRUTH);
}

static PyObject *measured(PyObject *state, PyObject *const *args, Py_ssize_t count) {
    if (count != 2)
        return PyErr_Format(PyExc_TypeError, "expected a measure, and a seat or None");
    Desk *desk = desk_for(state);
    if (!desk)
        return NULL;
    Measuring job = {args[0], args[1], none()};
    bool is_done = attempt(&desk->w, measure_job, &job);
    put_back(desk);
    if (is_done)
        return PyLong_FromLongLong(whole(job.result));
    return in_python("_measured", state, args[0], args[1]);
}

/* A signature first, so that `inspect` and keyword arguments see what `State` has. */
static PyObject *apply_by_name(PyObject *state, PyObject *const *args, Py_ssize_t count,
                               PyObject *names) {
    Py_ssize_t named = names ? PyTuple_GET_SIZE(names) : 0;
    if (count + named != 1 ||
        (named && PyUnicode_CompareWithASCIIString(PyTuple_GET_ITEM(names, 0), "action")))
        return PyErr_Format(PyExc_TypeError, "apply() takes one argument, 'action'");
    return apply(state, args[0]);
}

#define METHOD(function) (PyCFunction)(void (*)(void)) function
static PyMethodDef METHODS[] = {
    {"apply", METHOD(apply_by_name), METH_FASTCALL | METH_KEYWORDS,
     "apply($self, /, action)\n--\n\n"},
    {"playout", METHOD(playout), METH_FASTCALL | METH_KEYWORDS,
     "playout($self, /, seed=None)\n--\n\n"},
    {"_observe", METHOD(observe), METH_FASTCALL, NULL},
    {"_mark_actions", METHOD(mark_actions), METH_FASTCALL, NULL},
    {"_departures", departures, METH_VARARGS, NULL},
    {"_shuffled", shuffled, METH_VARARGS, NULL},
    {"_slot", one_slot, METH_O, NULL},
    {"_exact_key", exact_key, METH_O, NULL},
    {"_measured", METHOD(measured), METH_FASTCALL, NULL},
    {0},
};

static PyGetSetDef PROPERTIES[] = {
    {.name = "actions", .get = actions_of},  {.name = "player", .get = player},
    {.name = "turns", .get = turns},         {.name = "is_over", .get = is_over},
    {.name = "is_chance", .get = is_chance}, {.name = "_is_mid_action", .get = is_mid_action},
    {.name = "_question", .get = question},  {.name = "_history", .get = history_of},
    {.name = "_slots", .get = slots},        {0},
};

/* Where the objects of a class keep one of its `__slots__`. */
static bool locate(PyTypeObject *type, const char *name, Py_ssize_t *offset) {
    PyObject *member = PyObject_GetAttrString((PyObject *)type, name);
    bool is_a_slot = member && Py_IS_TYPE(member, &PyMemberDescr_Type);
    if (is_a_slot)
        *offset = ((PyMemberDescrObject *)member)->d_member->offset;
    else if (member)
        PyErr_Format(PyExc_TypeError, "%s is not one of the class's __slots__", name);
    Py_XDECREF(member);
    return is_a_slot;
}

static bool give(const char *name, PyObject *descriptor) {
    bool is_given =
        descriptor && !PyObject_SetAttrString((PyObject *)runtime.state, name, descriptor);
    Py_XDECREF(descriptor);
    return is_given;
}

PyObject *bind_runtime(PyObject *module, PyObject *args) {
    (void)module;
    Runtime *r = &runtime;
    if (!PyArg_ParseTuple(args, "O!O!O", &PyType_Type, &r->state, &PyType_Type, &r->action,
                          &r->python))
        return NULL;
    Py_INCREF(args); /* The three are needed for as long as the process runs. */
    bool is_bound =
        locate(r->state, "_machine", &r->machine) && locate(r->state, "_history", &r->history) &&
        locate(r->state, "_actions", &r->actions) && locate(r->state, "_trace", &r->trace) &&
        locate(r->state, "_slots", &r->slots) && locate(r->state, "_packed", &r->packed) &&
        locate(r->state, "_interpreter", &r->interpreter) && locate(r->action, "_run", &r->run) &&
        locate(r->action, "_values", &r->values);
    for (PyMethodDef *method = METHODS; is_bound && method->ml_name; method++)
        is_bound = give(method->ml_name, PyDescr_NewMethod(r->state, method));
    for (PyGetSetDef *property = PROPERTIES; is_bound && property->name; property++)
        is_bound = give(property->name, PyDescr_NewGetSet(r->state, property));
    if (!is_bound)
        r->state = NULL;
    return is_bound ? Py_NewRef(Py_None) : NULL;
}
