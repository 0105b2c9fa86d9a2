/* Opening and closing a look ahead, and the references that it holds meanwhile. */
#include "lookahead.h"

/* With no exception set, the call gives None, and its twin in Python is run instead. */
void fail(Look *look) { _longjmp(look->way_out, 1); }

static bool find_standing(Look *look) {
    /* Python's cache of attributes would keep each copy of a name that is not interned. */
    PyObject *name = PyUnicode_InternFromString("measures");
    PyObject *measures = name ? PyObject_GetAttr(look->interpreter->machine, name) : NULL;
    PyObject *measure = measures ? PyObject_GetItem(measures, look->standing_name) : NULL;
    PyObject *function = measure ? PyTuple_GetItem(measure, 0) : NULL;
    if (function)
        look->standing = index_of(look->interpreter, function);
    Py_XDECREF(name);
    Py_XDECREF(measures);
    Py_XDECREF(measure);
    return function;
}

bool open_look(Look *look, PyObject *helpers, PyObject *traits, PyObject *world, PyObject *seed) {
    if (!PyArg_ParseTuple(helpers, "OOOOO", &look->standing_name, &look->worth, &look->is_mid_pick,
                          &look->asks_amount, &look->chance_tickets) ||
        !PyArg_ParseTuple(traits, "pppp", &look->has_standing, &look->has_amounts, &look->has_picks,
                          &look->has_secrets) ||
        !Py_IS_TYPE(world, runtime.state) || !header_of(world) || header_of(world)->seat < 0)
        return false;
    look->interpreter = (Interpreter *)ATTRIBUTE(world, interpreter);
    look->generator = scramble(PyLong_AsUnsignedLongLongMask(seed));
    if (!(look->contests = calloc(look->interpreter->program.entry_count, 1)))
        return PyErr_NoMemory();
    look->desk = take_desk(look->interpreter, NULL);
    return !PyErr_Occurred() && (!look->has_standing || find_standing(look));
}

void close_look(Look *look) {
    let_go(&look->passing, 0);
    let_go(&look->lasting, 0);
    free(look->passing.at);
    free(look->lasting.at);
    free(look->links);
    free(look->contests);
    if (look->desk)
        put_back(look->desk);
}

/* An array with room for one item more than `count`. */
void *with_room(Look *look, void *items, size_t count, size_t *room, size_t size) {
    if (count < *room)
        return items;
    void *larger = realloc(items, (2 * count + 64) * size);
    if (!larger) {
        PyErr_NoMemory();
        fail(look);
    }
    *room = 2 * count + 64;
    return larger;
}

/* Take over a reference, or fail if there is none. There is always room for one more. */
void *hold(Look *look, Held *held, void *object) {
    if (!object)
        fail(look);
    if (!held->at)
        held->at = with_room(look, NULL, 0, &held->room, sizeof object);
    held->at[held->size++] = object;
    if (UNLIKELY(held->size == held->room))
        held->at = with_room(look, held->at, held->size, &held->room, sizeof object);
    return object;
}

/* Memory that lasts as long as the links. */
void *scratch(Look *look, size_t size) {
    return PyByteArray_AS_STRING(
        hold(look, &look->lasting, PyByteArray_FromStringAndSize(NULL, (Py_ssize_t)size)));
}

void let_go(Held *held, size_t from) {
    while (held->size > from)
        Py_DECREF(held->at[--held->size]);
}
