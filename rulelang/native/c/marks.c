/* The twin of `take_marks` in testing/census.py. */
#include "search.h"

static bool mark_all(char *marks, Py_ssize_t size, PyObject *unmarked) {
    while (PySet_GET_SIZE(unmarked)) {
        PyObject *index = PySet_Pop(unmarked);
        Py_ssize_t at = index ? PyLong_AsSsize_t(index) : -1;
        Py_XDECREF(index);
        if (at < 0 || at >= size)
            return PyErr_Format(PyExc_IndexError, "there is no such point");
        marks[at] = 1;
    }
    return true;
}

/* The lowest bit of each of the eight marks from `at` on. */
static uint64_t eight_marks(const char *marks, Py_ssize_t at, Py_ssize_t size) {
    uint64_t word = 0;
    if (at + 8 <= size)
        memcpy(&word, marks + at, 8);
    else
        memcpy(&word, marks + at, (size_t)(size - at));
    return word & 0x0101010101010101;
}

PyObject *take_marks(PyObject *module, PyObject *const *arguments, Py_ssize_t count) {
    (void)module;
    if (count != 3 || !PyByteArray_Check(arguments[0]) || !PySet_Check(arguments[1]) ||
        !PyTuple_Check(arguments[2]))
        return PyErr_Format(PyExc_TypeError, "expected a bytearray, a set and a tuple");
    char *marks = PyByteArray_AS_STRING(arguments[0]);
    Py_ssize_t size = Py_MIN(PyByteArray_GET_SIZE(arguments[0]), PyTuple_GET_SIZE(arguments[2]));
    if (!mark_all(marks, size, arguments[1]))
        return NULL;
    Py_ssize_t marked = 0, taken = 0;
    for (Py_ssize_t at = 0; at < size; at += 8)
        marked += __builtin_popcountll(eight_marks(marks, at, size));
    PyObject *points = PyTuple_New(marked);
    if (!points)
        return NULL;
    for (Py_ssize_t at = 0; at < size; at += 8)
        for (uint64_t bits = eight_marks(marks, at, size); bits && taken < marked;
             bits &= bits - 1) {
            PyObject *point = PyTuple_GET_ITEM(arguments[2], at + __builtin_ctzll(bits) / 8);
            PyTuple_SET_ITEM(points, taken++, Py_NewRef(point));
        }
    memset(marks, 0, (size_t)size);
    /* It holds only numbers, so the collector of cycles need never look at it. */
    PyObject_GC_UnTrack(points);
    return points;
}
