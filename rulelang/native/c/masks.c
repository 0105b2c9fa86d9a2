/* Marks the legal actions in a mask. It is the twin of `State._mark_actions`. */
#include "bridge.h"

static void mark(PyObject *spot, long layer, const Py_buffer *mask) {
    if (!PyTuple_Check(spot) || PyTuple_GET_SIZE(spot) != 2) {
        PyErr_SetString(PyExc_TypeError, "a spot is a layer and a number");
        return;
    }
    long own = PyLong_AsLong(PyTuple_GET_ITEM(spot, 0));
    if (own < layer)
        return;
    Py_ssize_t at = own > layer ? mask->len - 1 : PyLong_AsSsize_t(PyTuple_GET_ITEM(spot, 1));
    if (0 <= at && at < mask->len)
        ((char *)mask->buf)[at] = 1;
    else if (!PyErr_Occurred())
        PyErr_SetString(PyExc_IndexError, "an action's number is outside the mask");
}

/* state._mark_actions(spots, layer, mask) */
PyObject *mark_actions(PyObject *state, PyObject *const *args, Py_ssize_t count) {
    if (count != 3)
        return PyErr_Format(PyExc_TypeError, "expected spots, a layer and a mask");
    long layer = PyLong_AsLong(args[1]);
    Py_buffer mask;
    if (PyErr_Occurred() || PyObject_GetBuffer(args[2], &mask, PyBUF_WRITABLE))
        return NULL;
    PyObject *actions = actions_of(state, NULL);
    for (Py_ssize_t i = 0; !PyErr_Occurred() && i < PyTuple_GET_SIZE(actions); i++) {
        PyObject *spot = PyObject_GetItem(args[0], PyTuple_GET_ITEM(actions, i));
        if (spot)
            mark(spot, layer, &mask);
        Py_XDECREF(spot);
    }
    Py_XDECREF(actions);
    PyBuffer_Release(&mask);
    return PyErr_Occurred() ? NULL : Py_NewRef(Py_None);
}
