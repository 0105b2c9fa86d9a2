/* The module, and its `Interpreter`: a program that has been loaded and verified. */
#include "lookahead.h"
#include "search.h"

/* A copy of some bytes, as an array of items of one size. */
static void *table(PyObject *bytes, size_t item_size, uint32_t *count) {
    size_t size = (size_t)PyBytes_GET_SIZE(bytes);
    void *items = size < INT32_MAX ? malloc(size + 1) : NULL;
    *count = items ? (uint32_t)(size / item_size) : 0;
    return items ? memcpy(items, PyBytes_AS_STRING(bytes), size) : NULL;
}

static void find_copies(Program *program) {
    for (uint32_t card = 0; card < program->card_count; card++) {
        program->bits[card][card / 64] = 1ULL << card % 64;
        if (program->faces[card] == (int32_t)card)
            program->first_copies |= program->bits[card];
        if (card + 1 == program->card_count || program->faces[card + 1] != program->faces[card])
            program->last_copies |= program->bits[card];
    }
}

static void image_job(Workspace *w, void *cells) {
    w->top = w->program->named_cells;
    for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(cells); i++)
        w->cells[w->program->slot_room + i] = encode((Desk *)w, PyTuple_GET_ITEM(cells, i), 0);
}

/* Encode the constants, and then the slots before setup. */
static bool set_out(Interpreter *self, PyObject *cells, PyObject *opening) {
    Program *program = &self->program;
    program->heap_from = program->named_cells;
    Desk *desk = take_desk(self, NULL);
    bool fits = desk && attempt(&desk->w, image_job, cells);
    if (fits) {
        program->heap_from = desk->w.top;
        program->image = desk->w.cells;
        desk->w.cells = NULL;
    }
    free_desk(desk);
    desk = fits ? take_desk(self, NULL) : NULL;
    if (desk && attempt(&desk->w, encode_slots, opening) && repack(desk))
        self->opening = Py_NewRef(desk->packed);
    else if (!PyErr_Occurred())
        PyErr_SetString(PyExc_OverflowError, "a value is too large for the interpreter");
    free_desk(desk);
    return self->opening;
}

static bool fill(Interpreter *self, PyObject *args, PyObject *keywords) {
    static char *names[] = {"code",           "entries", "rules",  "places",     "faces",
                            "card_variables", "shape",   "limits", "cells",      "objects",
                            "opening",        "machine", "marks",  "action_for", NULL};
    Program *p = &self->program;
    PyObject *code, *entries, *rules, *places, *faces, *variables, *cells, *objects, *opening,
        *machine, *action_for;
    if (!PyArg_ParseTupleAndKeywords(
            args, keywords, "SSSSSS(IIIII)(LLLLLLL)O!O!O!Ow*O", names, &code, &entries, &rules,
            &places, &faces, &variables, &p->players, &p->listed_from, &p->listed_count,
            &p->group_size, &p->slot_room, &p->limits.fuel, &p->limits.number,
            &p->limits.list_items, &p->limits.nested_items, &p->limits.text_length,
            &p->limits.actions, &p->limits.decisions, &PyTuple_Type, &cells, &PyTuple_Type,
            &objects, &PyList_Type, &opening, &machine, &self->marks, &action_for))
        return false;
    self->objects = Py_NewRef(objects);
    self->machine = Py_NewRef(machine);
    p->marks = self->marks.buf;
    p->point_count = (uint32_t)Py_MIN(self->marks.len, MOST_CELLS);
    self->action_for = Py_NewRef(action_for);
    p->code = table(code, sizeof *p->code, &p->code_size);
    p->entries = table(entries, sizeof *p->entries, &p->entry_count);
    p->rules = table(rules, sizeof *p->rules, &p->rule_count);
    p->places = table(places, sizeof *p->places, &p->groups_from);
    p->faces = table(faces, sizeof *p->faces, &p->card_count);
    p->card_variables = table(variables, sizeof *p->card_variables, &p->card_variable_count);
    p->named_cells = p->slot_room + (uint32_t)Py_MIN(PyTuple_GET_SIZE(cells), MOST_CELLS);
    self->indices = PyDict_New();
    if (!p->code || !p->entries || !p->rules || !p->places || !p->faces || !p->card_variables ||
        !self->indices)
        return PyErr_NoMemory();
    const char *fault = !runtime.state ? "the module is not bound"
                        : !p->entry_count || p->entry_count != PyTuple_GET_SIZE(objects)
                            ? "each object needs an entry"
                            : verify(p);
    if (fault)
        return PyErr_Format(PyExc_ValueError, "bad bytecode: %s", fault);
    for (uint32_t i = 0; i < p->entry_count; i++) {
        PyObject *index = PyLong_FromLong(i);
        bool is_set = index && !PyDict_SetItem(self->indices, PyTuple_GET_ITEM(objects, i), index);
        Py_XDECREF(index);
        if (!is_set)
            return false;
    }
    find_copies(p);
    return set_out(self, cells, opening);
}

static PyObject *create(PyTypeObject *type, PyObject *args, PyObject *keywords) {
    PyObject *self = type->tp_alloc(type, 0);
    if (self && !fill((Interpreter *)self, args, keywords))
        Py_CLEAR(self);
    return self;
}

/* There is no tp_clear: every circle through an interpreter has a dict or an instance in it. */
static int traverse(Interpreter *self, visitproc visit, void *arg) {
    Py_VISIT(self->machine);
    Py_VISIT(self->objects);
    Py_VISIT(self->indices);
    Py_VISIT(self->action_for);
    return visit_actions(self, visit, arg);
}

static void destroy(Interpreter *self) {
    PyObject_GC_UnTrack(self);
    Program *p = &self->program;
    PyObject *held[] = {self->machine, self->objects, self->indices, self->action_for,
                        self->opening};
    void *blocks[] = {p->code,  p->entries,        p->rules, p->places,
                      p->faces, p->card_variables, p->image};
    PyBuffer_Release(&self->marks);
    forget_actions(self);
    while (self->idle)
        free_desk(take_desk(self, NULL));
    for (size_t i = 0; i < Py_ARRAY_LENGTH(held); i++)
        Py_XDECREF(held[i]);
    for (size_t i = 0; i < Py_ARRAY_LENGTH(blocks); i++)
        free(blocks[i]);
    Py_TYPE(self)->tp_free(self);
}

static PyObject *adopt(Interpreter *self, PyObject *args) {
    PyObject *slots, *history, *trace;
    if (!PyArg_ParseTuple(args, "O!OO", &PyList_Type, &slots, &history, &trace))
        return NULL;
    Desk *desk = take_desk(self, NULL);
    if (!desk)
        return NULL;
    PyObject *state = NULL;
    if (!attempt(&desk->w, encode_slots, slots))
        state = Py_NewRef(Py_None);
    else if (repack(desk))
        state = new_state(desk, Py_NewRef(history), trace);
    put_back(desk);
    return state;
}

static PyMethodDef METHODS[] = {
    {"start", (PyCFunction)start, METH_O, NULL},
    {"begin", (PyCFunction)begin, METH_VARARGS, NULL},
    {"adopt", (PyCFunction)adopt, METH_VARARGS, NULL},
    {0},
};

PyTypeObject InterpreterType = {
    .ob_base = PyVarObject_HEAD_INIT(NULL, 0).tp_name = "rulelang.native.Interpreter",
    .tp_basicsize = sizeof(Interpreter),
    .tp_flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_HAVE_GC,
    .tp_new = create,
    .tp_traverse = (traverseproc)traverse,
    .tp_dealloc = (destructor)destroy,
    .tp_methods = METHODS,
};

static PyMethodDef FUNCTIONS[] = {
    {"bind", bind_runtime, METH_VARARGS, NULL},
    {"play_at_random", play_at_random, METH_VARARGS, NULL},
    {"ranked", ranked, METH_VARARGS, NULL},
    {"play_on", play_on, METH_VARARGS, NULL},
    {"take_marks", (PyCFunction)(void (*)(void))take_marks, METH_FASTCALL, NULL},
    {0},
};
static PyModuleDef DEFINITION = {PyModuleDef_HEAD_INIT, .m_name = Py_STRINGIFY(MODULE),
                                 .m_size = -1, .m_methods = FUNCTIONS};

#define AS_WORDS(name, operands) #name ":" operands " "
#define AS_WORD(name) #name " "

PyMODINIT_FUNC INIT_OF(MODULE)(void) {
    PyObject *module = PyModule_Create(&DEFINITION);
    if (module && (PyModule_AddType(module, &InterpreterType) ||
                   PyModule_AddIntMacro(module, MOST_CARDS) || PyType_Ready(&GlanceType) ||
                   PyModule_AddType(module, &CensusType) || PyModule_AddType(module, &StyleType) ||
                   PyModule_AddStringConstant(module, "INSTRUCTIONS", INSTRUCTIONS(AS_WORDS)) ||
                   PyModule_AddStringConstant(module, "UNARIES", UNARIES(AS_WORD)) ||
                   PyModule_AddStringConstant(module, "BINARIES", BINARIES(AS_WORD))))
        Py_CLEAR(module);
    return module;
}
