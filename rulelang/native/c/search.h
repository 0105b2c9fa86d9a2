/* The inner loops of the search for faults. Each has a twin in rulelang/testing. */
#pragma once

#define PY_SSIZE_T_CLEAN
#include <Python.h>
#include <stdbool.h>
#include <stdint.h>

/* census.c and style.c */
extern PyTypeObject CensusType, StyleType;

/* marks.c */
PyObject *take_marks(PyObject *module, PyObject *const *arguments, Py_ssize_t count);

/* Call a function that gives a number from 0 to 1. It gives -1 if that fails. */
static inline double drawn(PyObject *function) {
    PyObject *result = PyObject_CallNoArgs(function);
    double share = result ? PyFloat_AsDouble(result) : -1;
    Py_XDECREF(result);
    if (!(share >= 0) && !PyErr_Occurred())
        PyErr_SetString(PyExc_ValueError, "a draw is from 0 to 1");
    return share >= 0 ? share : -1;
}

/* Make room for `wanted` items in an array that has room for `room`. The new ones are zero. */
#define RESERVE(items, room, wanted)                                                               \
    ((wanted) <= (room) || enlarge((void **)&(items), &(room), wanted, sizeof *(items)))

static inline bool enlarge(void **items, Py_ssize_t *room, Py_ssize_t wanted, size_t size) {
    size_t larger = (size_t)Py_MAX(wanted, 2 * *room);
    char *moved = PyMem_Realloc(*items, larger * size);
    if (!moved)
        return PyErr_NoMemory();
    memset(moved + *room * size, 0, (larger - *room) * size);
    *items = moved;
    *room = (Py_ssize_t)larger;
    return true;
}
