/* Python's values to cells, and back. */
#include "bridge.h"

#if PY_VERSION_HEX >= 0x030D0000
#define FROM_BYTES(bytes) PyLong_FromNativeBytes(bytes, sizeof(Value), 1)
#define TO_BYTES(n, bytes)                                                                         \
    ((size_t)PyLong_AsNativeBytes(n, bytes, sizeof(Value), 1) <= sizeof(Value))
#else
#define FROM_BYTES(bytes) _PyLong_FromByteArray(bytes, sizeof(Value), 1, 1)
#define TO_BYTES(n, bytes) !_PyLong_AsByteArray((PyLongObject *)n, bytes, sizeof(Value), 1, 1)
#endif

enum { SHORT_LIST = 64 };

/* Where an object is among the program's, or -1. */
int64_t index_of(Interpreter *self, PyObject *object) {
    PyObject *index = PyDict_GetItem(self->indices, object);
    return index ? PyLong_AsLong(index) : -1;
}

static Value encode_number(Workspace *w, PyObject *object) {
    int is_large;
    Value value = number(PyLong_AsLongLongAndOverflow(object, &is_large));
    if (is_large) {
        bool fits = TO_BYTES(object, (unsigned char *)&value);
        PyErr_Clear();
        require(w, fits && tag_of(value) == POSITIVE);
    }
    return value;
}

/* This may give up, so it holds no reference. */
Value encode(Desk *desk, PyObject *object, int depth) {
    Workspace *w = &desk->w;
    if (PyLong_CheckExact(object))
        return encode_number(w, object);
    if (object == Py_None || PyBool_Check(object))
        return tagged(object == Py_None ? NONE : TRUTH, object == Py_True);
    if (PyUnicode_Check(object)) {
        Value text = new_list(w, (uint64_t)PyUnicode_GET_LENGTH(object));
        for (uint32_t i = 0; i < length_of(text); i++)
            items_of(w, text)[i] = natural(PyUnicode_READ_CHAR(object, i));
        return tagged(TEXT, text[0]);
    }
    /* The first object is the tuple that stands for a game that is over. */
    if (!PyTuple_Check(object) || object == PyTuple_GET_ITEM(desk->owner->objects, 0)) {
        int64_t index = index_of(desk->owner, object);
        require(w, index >= 0);
        return tagged(OBJECT, (uint64_t)index);
    }
    require(w, depth < MOST_NESTING / 2);
    Value list = new_list(w, (uint64_t)PyTuple_GET_SIZE(object));
    for (uint32_t i = 0; i < length_of(list); i++)
        items_of(w, list)[i] = encode(desk, PyTuple_GET_ITEM(object, i), depth + 1);
    return list;
}

/* A job that puts a state in the workspace, from a list of slots with bytes for WHERE. */
void encode_slots(Workspace *w, void *data) {
    const Program *program = w->program;
    PyObject *slots = data;
    size_t count = (size_t)PyList_GET_SIZE(slots), size = program->card_count * sizeof(uint16_t);
    require(w, program->groups_from <= count && count <= program->slot_room);
    PyObject *where = PyList_GET_ITEM(slots, WHERE);
    require(w, PyBytes_Check(where) && (size_t)PyBytes_GET_SIZE(where) == size);
    ((Desk *)w)->is_unpacked = false;
    memcpy(w->where, PyBytes_AS_STRING(where), size);
    w->header = (Header){.slot_count = (uint32_t)count};
    w->top = program->heap_from;
    for (size_t at = 0; at < count; at++)
        w->cells[at] =
            FUEL <= at && at < RESULT ? none() : encode((Desk *)w, PyList_GET_ITEM(slots, at), 0);
    settle(w);
}

static PyObject *decode_text(const Value *letters, uint32_t length) {
    Py_UCS4 *text = PyMem_New(Py_UCS4, length + 1);
    if (!text)
        return PyErr_NoMemory();
    for (uint32_t i = 0; i < length; i++)
        text[i] = (Py_UCS4)(letters[i][0] % 0x110000);
    PyObject *result = PyUnicode_FromKindAndData(PyUnicode_4BYTE_KIND, text, length);
    PyMem_Free(text);
    return result;
}

static PyObject *decode_plain(Interpreter *self, Value value) {
    switch (tag_of(value)) {
    case NONE:
        Py_RETURN_NONE;
    case TRUTH:
        return PyBool_FromLong(value[0] != 0);
    case OBJECT:
        return Py_XNewRef(PyTuple_GetItem(self->objects, (Py_ssize_t)value[0]));
    default:
        if (same(value, number(whole(value))))
            return PyLong_FromLongLong(whole(value));
        return FROM_BYTES((const unsigned char *)&value);
    }
}

/* The items of a list lie in a workspace; or with none, right after it, as `flatten` puts them. */
typedef struct {
    Interpreter *owner;
    const Workspace *w;
    /* A long list that a workspace holds many times over is decoded once, and kept here. */
    PyObject *seen;
} Source;

static PyObject *decode_next(Source *source, const Value **next, int depth) {
    const Workspace *w = source->w;
    Value value = *(*next)++;
    uint32_t length = length_of(value);
    if (!has_items(value))
        return decode_plain(source->owner, value);
    if (w && ((uint64_t)start_of(value) + length > w->top || depth == MOST_NESTING))
        return PyErr_Format(PyExc_ValueError, "this state is damaged");
    const Value *in_heap = w ? w->cells + start_of(value) : NULL, **items = w ? &in_heap : next;
    if (tag_of(value) == TEXT) {
        *items += length;
        return decode_text(*items - length, length);
    }
    PyObject *key = NULL, *tuple = NULL;
    if (w && length > SHORT_LIST) {
        if (!(source->seen || (source->seen = PyDict_New())) ||
            !(key = PyLong_FromUnsignedLongLong(value[0])))
            return NULL;
        if ((tuple = PyDict_GetItem(source->seen, key))) {
            Py_DECREF(key);
            return Py_NewRef(tuple);
        }
    }
    tuple = PyTuple_New(length);
    for (uint32_t i = 0; tuple && i < length; i++) {
        PyObject *item = decode_next(source, items, depth + 1);
        if (item)
            PyTuple_SET_ITEM(tuple, i, item);
        else
            Py_CLEAR(tuple);
    }
    if (tuple && key && PyDict_SetItem(source->seen, key, tuple))
        Py_CLEAR(tuple);
    Py_XDECREF(key);
    return tuple;
}

/* The next value of those that `flatten` wrote. */
PyObject *decode(Interpreter *self, const Value **flat) {
    return decode_next(&(Source){.owner = self}, flat, 0);
}

/* A value of the desk's state. */
static PyObject *decode_cell(Desk *desk, Value value) {
    Source source = {desk->owner, &desk->w, NULL};
    PyObject *decoded = decode_next(&source, &(const Value *){&value}, 0);
    Py_XDECREF(source.seen);
    return decoded;
}

static void load_job(Workspace *w, void *data) {
    (void)data;
    load(w, false);
}

/* One slot of a state, or for -1 all of them, as generated Python has them. */
PyObject *decode_slots(PyObject *state, Py_ssize_t address) {
    Desk *desk = desk_for(state);
    if (!desk)
        return NULL;
    Workspace *w = &desk->w;
    PyObject *value = NULL;
    if (!attempt(w, load_job, NULL) || address < -1 || address >= w->header.slot_count)
        PyErr_Format(PyExc_IndexError, "this state has no such slot");
    else if (address >= 0)
        value = decode_cell(desk, w->cells[address]);
    else
        value = PyObject_CallMethod(
            runtime.python, "slots", "Ny#", decode_cell(desk, list_at(0, w->header.slot_count)),
            (const char *)w->where, (Py_ssize_t)(w->program->card_count * sizeof(uint16_t)));
    put_back(desk);
    return value;
}
