/* What the bots' inner loops ask of a state, and the references that they hold meanwhile. */
#include "lookahead.h"

/* With no exception set, the call gives None, and its twin in Python is run instead. */
void fail(Look *look) { _longjmp(look->way_out, 1); }

static bool find_standing(Look *look) {
    PyObject *measures = PyObject_GetAttrString(look->interpreter->machine, "measures");
    PyObject *measure = measures ? PyObject_GetItem(measures, look->standing_name) : NULL;
    PyObject *function = measure ? PyTuple_GetItem(measure, 0) : NULL;
    if (function)
        look->standing = index_of(look->interpreter, function);
    Py_XDECREF(measures);
    Py_XDECREF(measure);
    return function;
}

bool open_look(Look *look, PyObject *helpers, PyObject *traits, PyObject *world, PyObject *seed) {
    if (!PyArg_ParseTuple(helpers, "OOOOO", &look->standing_name, &look->worth, &look->is_mid_pick,
                          &look->asks_amount, &look->chance_tickets) ||
        !PyArg_ParseTuple(traits, "pppp", &look->has_standing, &look->has_amounts, &look->has_picks,
                          &look->has_secrets) ||
        !Py_IS_TYPE(world, runtime.state) || !header_of(world) || seat_in(world) < 0)
        return false;
    look->interpreter = (Interpreter *)ATTRIBUTE(world, interpreter);
    look->generator = scramble(PyLong_AsUnsignedLongLongMask(seed));
    if (!(look->contests = calloc(look->interpreter->program.entry_count, 1)))
        return PyErr_NoMemory();
    return !PyErr_Occurred() && (!look->has_standing || find_standing(look));
}

void close_look(Look *look) {
    let_go(&look->passing, 0);
    let_go(&look->lasting, 0);
    free(look->passing.at);
    free(look->lasting.at);
    free(look->links);
    free(look->contests);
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
PyObject *hold(Look *look, Held *held, PyObject *object) {
    if (!object)
        fail(look);
    if (!held->at)
        held->at = with_room(look, NULL, 0, &held->room, sizeof object);
    held->at[held->size++] = object;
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

/* Take over a new state. One that has outgrown the interpreter is left to Python. */
PyObject *own_state(Look *look, PyObject *state) {
    hold(look, &look->passing, state);
    if (!Py_IS_TYPE(state, runtime.state) || !header_of(state) ||
        ATTRIBUTE(state, interpreter) != (PyObject *)look->interpreter)
        fail(look);
    return state;
}

/* The state keeps its actions, so the reference is borrowed. */
PyObject *actions_in(Look *look, PyObject *state) {
    PyObject *actions = ATTRIBUTE(state, actions);
    if (actions && PyTuple_CheckExact(actions))
        return actions;
    return hold(look, &look->passing, actions_of(state, NULL));
}

PyObject *after(Look *look, PyObject *state, PyObject *action) {
    look->steps++;
    return own_state(look, apply(state, action));
}

PyObject *question_in(Look *look, PyObject *state) {
    return PyTuple_GET_ITEM(look->interpreter->objects, header_in(state)->question);
}

static Value cell_in(PyObject *state, size_t index) {
    Value value;
    memcpy(&value, (const char *)(header_in(state) + 1) + index * sizeof value, sizeof value);
    return value;
}

Value slot_in(PyObject *state, int address) { return cell_in(state, (size_t)address); }

/* An item of a list, which lies among the constants or in the state's own heap. */
static Value item_in(Look *look, PyObject *state, Value list, uint32_t index) {
    const Program *program = &look->interpreter->program;
    size_t at = (size_t)start_of(list) + index;
    if (at < program->heap_from)
        return program->image[at];
    if (at - program->heap_from >= header_in(state)->heap_size)
        fail(look);
    return cell_in(state, header_in(state)->slot_count + at - program->heap_from);
}

static bool are_equal(Look *look, PyObject *one, Value ours, PyObject *other, Value theirs,
                      int depth) {
    if (!has_items(ours) || !has_items(theirs))
        return same(ours, theirs);
    if (depth == MOST_NESTING)
        fail(look);
    bool is_equal = length_of(ours) == length_of(theirs);
    for (uint32_t i = 0; is_equal && i < length_of(ours); i++)
        is_equal = are_equal(look, one, item_in(look, one, ours, i), other,
                             item_in(look, other, theirs, i), depth + 1);
    return is_equal;
}

bool asks_again(Look *look, PyObject *before, PyObject *later) {
    return same(slot_in(before, TURNS), slot_in(later, TURNS)) &&
           are_equal(look, before, slot_in(before, ASK), later, slot_in(later, ASK), 0);
}

/* A sample's generator is a plain number, or with explicit chance, never changes. */
bool uses_chance(PyObject *before, PyObject *later) {
    return !same(slot_in(before, RANDOM), slot_in(later, RANDOM)) || is_chance_in(later);
}

typedef struct {
    int64_t entry;
    Value seat, result;
} Weighing;

static void weigh_job(Workspace *w, void *data) {
    Weighing *job = data;
    load(w, false);
    job->result = run(w, (uint64_t)job->entry, &job->seat, 1);
    require(w, tag_of(job->result) == POSITIVE || tag_of(job->result) == NEGATIVE);
}

double worth(Look *look, PyObject *state, int seat) {
    if (!header_in(state)->is_over) {
        if (!look->has_standing)
            return 0;
        Desk *desk = desk_for(state);
        if (!desk)
            fail(look);
        Weighing job = {look->standing, number(seat), none()};
        bool is_done = attempt(&desk->w, weigh_job, &job);
        put_back(desk);
        if (is_done)
            return (double)whole(job.result);
    }
    PyObject *value =
        PyErr_Occurred() ? NULL : PyObject_CallFunction(look->worth, "Oi", state, seat);
    return PyFloat_AsDouble(hold(look, &look->passing, value));
}

bool is_under_way(Look *look, PyObject *state) {
    if (header_in(state)->is_mid_action || !look->has_picks)
        return header_in(state)->is_mid_action;
    return hold(look, &look->passing, PyObject_CallOneArg(look->is_mid_pick, state)) == Py_True;
}

bool asks_amount(Look *look, PyObject *state, int seat) {
    return look->has_amounts && seat_in(state) == seat &&
           hold(look, &look->passing,
                PyObject_CallFunction(look->asks_amount, "Oi", state, seat)) == Py_True;
}
