/* What joins the interpreter to Python. All of it needs the GIL. */
#pragma once

#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include "machine.h"

#define JOINED(one, other) one##other
#define INIT_OF(name) JOINED(PyInit_, name)

/* A workspace, and the packed state that it holds or is about to. */
typedef struct Desk {
    Workspace w;
    PyObject *packed;
    bool is_unpacked;
    /* The interpreter that it works for. */
    struct Interpreter *owner;
    struct Desk *next_idle;
} Desk;

typedef struct Known Known;

typedef struct Interpreter {
    PyObject_HEAD
    Program program;
    PyObject *machine;
    Py_buffer marks;
    /* The objects that values can stand for, and the index of each by its address. */
    PyObject *objects, *indices;
    /* Makes the action of a rule, its values, and how many before it read the same. */
    PyObject *action_for;
    PyObject *opening;
    Desk *idle;
    /* A hash table of the actions that have been offered. */
    Known **known;
    size_t known_count, known_room;
} Interpreter;

/* What `bind` is told of the runtime: its classes, where their attributes lie, and what Python
 * does when the interpreter gives up. */
typedef struct {
    PyTypeObject *state, *action;
    Py_ssize_t machine, history, actions, trace, slots, packed, interpreter, run, values;
    PyObject *python;
} Runtime;

extern Runtime runtime;
extern PyTypeObject InterpreterType;

#define ATTRIBUTE(object, name) (*(PyObject **)((char *)(object) + runtime.name))

/* convert.c */
int64_t index_of(Interpreter *self, PyObject *object);
Value encode(Desk *desk, PyObject *object, int depth);
void encode_slots(Workspace *w, void *slots);
PyObject *decode(Interpreter *self, const Value **flat);
PyObject *decode_slots(PyObject *state, Py_ssize_t address);

/* actions.c */
void note_offers(Workspace *w, size_t first, size_t last, bool are_all_taken);
bool take_actions(Desk *desk, PyObject **into);
void forget_actions(Interpreter *self);
int visit_actions(Interpreter *self, visitproc visit, void *arg);

/* dealing.c */
PyObject *departures(PyObject *state, PyObject *args);
PyObject *shuffled(PyObject *state, PyObject *args);

/* desks.c */
Desk *take_desk(Interpreter *self, PyObject *packed);
Desk *desk_for(PyObject *state);
void put_back(Desk *desk);
void free_desk(Desk *desk);
void load(Workspace *w, bool is_to_change);
bool repack(Desk *desk);
PyObject *new_state(Desk *desk, PyObject *history, PyObject *trace);
const Header *header_of(PyObject *state);

/* masks.c */
PyObject *mark_actions(PyObject *state, PyObject *const *args, Py_ssize_t count);

/* observe.c */
PyObject *observe(PyObject *state, PyObject *const *args, Py_ssize_t count);

/* play.c */
PyObject *in_python(const char *name, PyObject *first, PyObject *second, PyObject *third);
void list_offers(Workspace *w, bool tickets);
void note_actions(Workspace *w);
PyObject *noted_actions(Desk *desk);
void carry_out(Workspace *w, PyObject *action);
PyObject *longer(PyObject *history, PyObject *action);
PyObject *start(Interpreter *self, PyObject *seed);
PyObject *begin(Interpreter *self, PyObject *args);
PyObject *actions_of(PyObject *state, void *closure);
PyObject *apply(PyObject *state, PyObject *action);

/* playout.c */
PyObject *history_of(PyObject *state, void *closure);
int64_t random_step(Workspace *w, uint64_t *generator, bool is_noted);
PyObject *playout(PyObject *state, PyObject *const *args, Py_ssize_t count, PyObject *names);

/* matches.c */
PyObject *play_at_random(PyObject *module, PyObject *args);

/* ranking.c */
PyObject *ranked(PyObject *module, PyObject *args);
PyObject *play_on(PyObject *module, PyObject *args);

/* state.c */
PyObject *bind_runtime(PyObject *module, PyObject *args);
