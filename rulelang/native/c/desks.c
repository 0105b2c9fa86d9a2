/* Lending out workspaces, one to each call in progress, and making states of what they hold. */
#include "bridge.h"

Desk *take_desk(Interpreter *self, PyObject *packed) {
    Desk *desk = self->idle;
    if (desk) {
        self->idle = desk->next_idle;
    } else {
        desk = calloc(1, sizeof(Desk));
        if (!desk || !open_workspace(&desk->w, &self->program)) {
            free_desk(desk);
            return (Desk *)PyErr_NoMemory();
        }
        desk->owner = self;
    }
    /* Play that goes on from the state that was last made has nothing to copy. */
    if (desk->packed != packed) {
        Py_XSETREF(desk->packed, Py_XNewRef(packed));
        desk->is_unpacked = false;
    }
    return desk;
}

const Header *header_of(PyObject *state) {
    PyObject *packed = ATTRIBUTE(state, packed), *interpreter = ATTRIBUTE(state, interpreter);
    if (packed && PyBytes_CheckExact(packed) && (size_t)Py_SIZE(packed) >= sizeof(Header) &&
        interpreter && Py_IS_TYPE(interpreter, &InterpreterType) && ATTRIBUTE(state, history))
        return (const Header *)PyBytes_AS_STRING(packed);
    PyErr_SetString(PyExc_TypeError, "this state was not made by a game");
    return NULL;
}

Desk *desk_for(PyObject *state) {
    if (!header_of(state))
        return NULL;
    return take_desk((Interpreter *)ATTRIBUTE(state, interpreter), ATTRIBUTE(state, packed));
}

void free_desk(Desk *desk) {
    if (desk) {
        close_workspace(&desk->w);
        Py_XDECREF(desk->packed);
        free(desk);
    }
}

void put_back(Desk *desk) {
    desk->next_idle = desk->owner->idle;
    desk->owner->idle = desk;
}

/* Begin a job with the desk's state in the workspace. This alone may run without the GIL. */
void load(Workspace *w, bool is_to_change) {
    Desk *desk = (Desk *)w;
    if (desk->is_unpacked)
        w->top = w->program->heap_from + w->header.heap_size;
    else
        unpack(w, PyBytes_AS_STRING(desk->packed), (size_t)PyBytes_GET_SIZE(desk->packed));
    desk->is_unpacked = !is_to_change;
}

/* Make what a job has left in the workspace the desk's state. */
bool repack(Desk *desk) {
    size_t size = packed_size(desk->w.program, &desk->w.header);
    PyObject *packed = PyBytes_FromStringAndSize(NULL, (Py_ssize_t)size);
    if (!packed)
        return false;
    pack(&desk->w, PyBytes_AS_STRING(packed));
    Py_XSETREF(desk->packed, packed);
    return desk->is_unpacked = true;
}

/* The desk's state as a `State`. This takes over the reference to `history`, which may be NULL. */
PyObject *new_state(Desk *desk, PyObject *history, PyObject *trace) {
    PyObject *state = history ? runtime.state->tp_alloc(runtime.state, 0) : NULL;
    if (!state) {
        Py_XDECREF(history);
        return NULL;
    }
    ATTRIBUTE(state, machine) = Py_NewRef(desk->owner->machine);
    ATTRIBUTE(state, interpreter) = Py_NewRef(desk->owner);
    ATTRIBUTE(state, packed) = Py_NewRef(desk->packed);
    ATTRIBUTE(state, history) = history;
    ATTRIBUTE(state, actions) = Py_NewRef(Py_None);
    ATTRIBUTE(state, trace) = Py_NewRef(trace ? trace : Py_None);
    return state;
}
