/* The twin of `Census` in testing/census.py. */
#include "search.h"

enum { COUNTED = 1, CHANGED = 2, WATCHED = 4 };
enum { ROW_SHIFT = 32, OFTEN = 6, MOST_REPEATS = 6, ON_THE_WAY = 40 };

typedef struct {
    uint32_t visits;
    uint32_t game; /* the last in which it was seen */
    int64_t depth; /* 1 more than the least at which it was seen, or 0 */
} Thing;

typedef struct {
    Thing *things;
    Py_ssize_t room;
} Row;

typedef struct {
    int64_t hits;
    int64_t turn;     /* the last in which it was reached, here or before the game began */
    int64_t listed;   /* the last turn for which it was put in `in_turn` */
    uint32_t repeats; /* in that turn */
    uint32_t outcomes;
    int roles;
} Point;

typedef struct {
    int64_t *items;
    Py_ssize_t count, room;
} Numbers;

typedef struct {
    PyObject_HEAD
    PyObject *draw, *row_numbers;
    Point *points;
    Row *rows;
    Py_ssize_t point_count, point_room, row_room;
    bool has_changes;
    uint32_t game;
    int64_t turn;
    /* Scratch space. */
    Numbers step, in_turn, things, pairs;
} Census;

static bool push(Numbers *numbers, int64_t number) {
    if (!RESERVE(numbers->items, numbers->room, numbers->count + 1))
        return false;
    numbers->items[numbers->count++] = number;
    return true;
}

static Py_ssize_t point_of(int64_t thing) { return thing & UINT32_MAX; }

static Thing *thing_at(Census *self, int64_t thing) {
    Py_ssize_t number = thing >> ROW_SHIFT, point = point_of(thing);
    if (!RESERVE(self->rows, self->row_room, number + 1))
        return NULL;
    Row *row = &self->rows[number];
    if (!RESERVE(row->things, row->room, point + 1))
        return NULL;
    return &row->things[point];
}

static Py_ssize_t point_from(Census *self, PyObject *number) {
    Py_ssize_t point = PyLong_AsSsize_t(number);
    if (point >= 0 && point < self->point_count)
        return point;
    if (!PyErr_Occurred())
        PyErr_SetString(PyExc_IndexError, "there is no such point");
    return -1;
}

/* Put a tuple of points in `step`. */
static bool read_step(Census *self, PyObject *points) {
    if (!PyTuple_Check(points)) {
        PyErr_SetString(PyExc_TypeError, "a step's points are a tuple");
        return false;
    }
    self->step.count = 0;
    for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(points); i++) {
        Py_ssize_t point = point_from(self, PyTuple_GET_ITEM(points, i));
        if (point < 0 || !push(&self->step, point))
            return false;
    }
    return true;
}

/* The number of a setting's row, or -1. This takes the reference to `setting`. */
static int64_t row_of(Census *self, PyObject *setting) {
    if (!setting)
        return -1;
    PyObject *next = PyLong_FromSsize_t(PyDict_GET_SIZE(self->row_numbers) + 1);
    PyObject *number = next ? PyDict_SetDefault(self->row_numbers, setting, next) : NULL;
    int64_t row = number ? PyLong_AsLongLong(number) : -1;
    Py_XDECREF(next);
    Py_DECREF(setting);
    return row;
}

/* Add to `found` the things of this row that this game has not seen. */
static bool add_unseen(Census *self, int64_t row, const int64_t *points, Py_ssize_t count,
                       Numbers *found) {
    if (row < 0)
        return false;
    for (Py_ssize_t i = 0; i < count; i++) {
        int64_t number = row << ROW_SHIFT | points[i];
        Thing *thing = thing_at(self, number);
        if (!thing)
            return false;
        if (thing->game == self->game)
            continue;
        thing->game = self->game;
        if (!push(found, number))
            return false;
    }
    return true;
}

static uint32_t repeat(Census *self, Point *point) {
    if (point->turn != self->turn)
        point->repeats = 0;
    point->turn = self->turn;
    return ++point->repeats;
}

static bool add_repeats(Census *self) {
    for (Py_ssize_t i = 0; i < self->step.count; i++) {
        Point *point = &self->points[self->step.items[i]];
        uint32_t times = point->roles & COUNTED ? repeat(self, point) : 0;
        if (times < 2 || times > MOST_REPEATS)
            continue;
        int64_t row = row_of(self, PyLong_FromLong(times));
        if (!add_unseen(self, row, &self->step.items[i], 1, &self->things))
            return false;
    }
    return true;
}

static bool add_pairs(Census *self, Py_ssize_t *focus) {
    Py_ssize_t paired = self->in_turn.count;
    for (Py_ssize_t i = 0; i < self->step.count; i++) {
        Py_ssize_t number = self->step.items[i];
        Point *point = &self->points[number];
        if (point->listed != self->turn && !push(&self->in_turn, number))
            return false;
        point->listed = self->turn;
        if (point->roles & CHANGED && (*focus < 0 || point->hits < self->points[*focus].hits)) {
            *focus = number;
            paired = 0;
        }
    }
    if (*focus < 0 || paired == self->in_turn.count)
        return true;
    int64_t row = row_of(self, PyLong_FromSsize_t(-1 - *focus));
    return add_unseen(self, row, self->in_turn.items + paired, self->in_turn.count - paired,
                      &self->pairs);
}

/* Count a visit, and say whether it is news. */
static bool is_news(Thing *thing, double luck, int64_t depth) {
    bool is_soonest = !thing->depth || depth + 1 < thing->depth;
    if (is_soonest)
        thing->depth = depth + 1;
    return ++thing->visits * luck < OFTEN || is_soonest;
}

/* Each of these things has its place in a row already. */
static void keep_rare(Census *self, Numbers *things, double luck, int64_t depth) {
    Py_ssize_t kept = 0;
    for (Py_ssize_t i = 0; i < things->count; i++) {
        int64_t number = things->items[i];
        if (is_news(thing_at(self, number), luck, depth) ||
            self->points[point_of(number)].roles & WATCHED)
            things->items[kept++] = number;
    }
    things->count = kept;
}

static PyObject *as_list(const Numbers *numbers) {
    PyObject *list = PyList_New(numbers->count);
    for (Py_ssize_t i = 0; list && i < numbers->count; i++) {
        PyObject *number = PyLong_FromLongLong(numbers->items[i]);
        if (number)
            PyList_SET_ITEM(list, i, number);
        else
            Py_CLEAR(list);
    }
    return list;
}

static bool add_news(Census *self, Py_ssize_t index, int depth, PyObject *news) {
    if (!self->things.count && !self->pairs.count)
        return true;
    double luck = drawn(self->draw);
    if (luck < 0)
        return false;
    keep_rare(self, &self->things, luck, depth + index);
    keep_rare(self, &self->pairs, luck, depth + index);
    if (!self->things.count && !self->pairs.count)
        return true;
    PyObject *item = Py_BuildValue("nNN", index, as_list(&self->things), as_list(&self->pairs));
    bool is_added = item && !PyList_Append(news, item);
    Py_XDECREF(item);
    return is_added;
}

static bool take_in_step(Census *self, PyObject *name, PyObject *points, Py_ssize_t *focus) {
    if (!read_step(self, points))
        return false;
    for (Py_ssize_t i = 0; i < self->step.count; i++)
        self->points[self->step.items[i]].hits++;
    self->things.count = self->pairs.count = 0;
    int64_t row = row_of(self, Py_NewRef(name));
    return add_unseen(self, row, self->step.items, self->step.count, &self->things) &&
           add_repeats(self) && (!self->has_changes || add_pairs(self, focus));
}

static void begin_turn(Census *self, Py_ssize_t *focus) {
    self->turn++;
    self->in_turn.count = 0;
    *focus = -1;
}

static PyObject *take_in(Census *self, PyObject *arguments) {
    PyObject *names, *reached, *ends, *earlier;
    int depth;
    if (!PyArg_ParseTuple(arguments, "O!O!O!O!i", &PyList_Type, &names, &PyList_Type, &reached,
                          &PyList_Type, &ends, &PyList_Type, &earlier, &depth))
        return NULL;
    if (PyList_GET_SIZE(names) != PyList_GET_SIZE(reached))
        return PyErr_Format(PyExc_ValueError, "each step has a name and its points");
    Py_ssize_t focus, ended = 0;
    self->game++;
    begin_turn(self, &focus);
    for (Py_ssize_t index = 0; index < PyList_GET_SIZE(earlier); index++) {
        if (!read_step(self, PyList_GET_ITEM(earlier, index)))
            return NULL;
        for (Py_ssize_t i = 0; i < self->step.count; i++)
            repeat(self, &self->points[self->step.items[i]]);
    }
    PyObject *news = PyList_New(0);
    for (Py_ssize_t index = 0; news && index < PyList_GET_SIZE(names); index++) {
        PyObject *name = PyList_GET_ITEM(names, index), *points = PyList_GET_ITEM(reached, index);
        if (!take_in_step(self, name, points, &focus) || !add_news(self, index, depth, news))
            break;
        if (ended < PyList_GET_SIZE(ends) &&
            PyLong_AsSsize_t(PyList_GET_ITEM(ends, ended)) == index) {
            ended++;
            begin_turn(self, &focus);
        }
    }
    if (PyErr_Occurred())
        Py_CLEAR(news);
    return news;
}

/* Each point's `outcomes` must say how many of the `count` outcomes reach it. */
static PyObject *promise_of_step(Census *self, Py_ssize_t count, PyObject *points, PyObject *way) {
    double promise = 0;
    for (Py_ssize_t i = 0; i < self->step.count; i++) {
        Point *point = &self->points[self->step.items[i]];
        if (point->outcomes == count)
            continue;
        int is_wished =
            point->roles & CHANGED ? 1 : PySequence_Contains(way, PyTuple_GET_ITEM(points, i));
        if (is_wished < 0)
            return NULL;
        promise += (is_wished ? ON_THE_WAY : 1) / (double)(1 + point->hits);
    }
    return PyFloat_FromDouble(promise);
}

static PyObject *promises(Census *self, PyObject *arguments) {
    PyObject *outcomes, *way;
    if (!PyArg_ParseTuple(arguments, "O!O", &PyList_Type, &outcomes, &way))
        return NULL;
    Py_ssize_t count = PyList_GET_SIZE(outcomes);
    Numbers *counted = &self->things;
    counted->count = 0;
    for (Py_ssize_t index = 0; index < count; index++) {
        if (!read_step(self, PyList_GET_ITEM(outcomes, index)))
            break;
        for (Py_ssize_t i = 0; i < self->step.count; i++) {
            Point *point = &self->points[self->step.items[i]];
            if (point->outcomes || push(counted, self->step.items[i]))
                point->outcomes++;
        }
    }
    PyObject *result = PyErr_Occurred() ? NULL : PyList_New(count);
    for (Py_ssize_t index = 0; result && index < count; index++) {
        PyObject *points = PyList_GET_ITEM(outcomes, index);
        PyObject *each = read_step(self, points) ? promise_of_step(self, count, points, way) : NULL;
        if (each)
            PyList_SET_ITEM(result, index, each);
        else
            Py_CLEAR(result);
    }
    for (Py_ssize_t i = 0; i < counted->count; i++)
        self->points[counted->items[i]].outcomes = 0;
    return result;
}

static PyObject *add_point(Census *self, PyObject *argument) {
    long roles = PyLong_AsLong(argument);
    if (PyErr_Occurred() || !RESERVE(self->points, self->point_room, self->point_count + 1))
        return NULL;
    self->points[self->point_count++].roles = (int)roles;
    self->has_changes |= roles & CHANGED;
    Py_RETURN_NONE;
}

static PyObject *hits(Census *self, PyObject *number) {
    Py_ssize_t point = point_from(self, number);
    return point < 0 ? NULL : PyLong_FromLongLong(self->points[point].hits);
}

static Thing *thing_from(Census *self, PyObject *number) {
    int64_t thing = PyLong_AsLongLong(number);
    if (thing >= 0 && thing >> ROW_SHIFT <= PyDict_GET_SIZE(self->row_numbers))
        return thing_at(self, thing);
    if (!PyErr_Occurred())
        PyErr_SetString(PyExc_IndexError, "there is no such thing");
    return NULL;
}

static PyObject *visits(Census *self, PyObject *number) {
    Thing *thing = thing_from(self, number);
    return thing ? PyLong_FromUnsignedLong(thing->visits) : NULL;
}

static PyObject *visit(Census *self, PyObject *number) {
    Thing *thing = thing_from(self, number);
    if (!thing)
        return NULL;
    thing->visits++;
    Py_RETURN_NONE;
}

static PyObject *rare_among(Census *self, PyObject *arguments) {
    PyObject *facts;
    int depth;
    if (!PyArg_ParseTuple(arguments, "O!i", &PyList_Type, &facts, &depth))
        return NULL;
    double luck = drawn(self->draw);
    PyObject *rare = luck < 0 ? NULL : PyList_New(0);
    for (Py_ssize_t i = 0; rare && i < PyList_GET_SIZE(facts); i++) {
        PyObject *fact = PyList_GET_ITEM(facts, i);
        Thing *thing = thing_from(self, fact);
        if (!thing || (is_news(thing, luck, depth) && PyList_Append(rare, fact)))
            Py_CLEAR(rare);
    }
    return rare;
}

static PyObject *census_new(PyTypeObject *type, PyObject *arguments, PyObject *keywords) {
    PyObject *draw;
    if (!PyArg_ParseTupleAndKeywords(arguments, keywords, "O", (char *[]){"draw", NULL}, &draw))
        return NULL;
    Census *self = (Census *)type->tp_alloc(type, 0);
    if (!self)
        return NULL;
    self->draw = Py_NewRef(draw);
    if (!(self->row_numbers = PyDict_New()))
        Py_CLEAR(self);
    return (PyObject *)self;
}

static void census_free(Census *self) {
    for (Py_ssize_t i = 0; i < self->row_room; i++)
        PyMem_Free(self->rows[i].things);
    PyMem_Free(self->rows);
    PyMem_Free(self->points);
    PyMem_Free(self->step.items);
    PyMem_Free(self->in_turn.items);
    PyMem_Free(self->things.items);
    PyMem_Free(self->pairs.items);
    Py_XDECREF(self->draw);
    Py_XDECREF(self->row_numbers);
    Py_TYPE(self)->tp_free(self);
}

static PyMethodDef methods[] = {
    {"add_point", (PyCFunction)add_point, METH_O, NULL},
    {"hits", (PyCFunction)hits, METH_O, NULL},
    {"visits", (PyCFunction)visits, METH_O, NULL},
    {"visit", (PyCFunction)visit, METH_O, NULL},
    {"rare_among", (PyCFunction)rare_among, METH_VARARGS, NULL},
    {"promises", (PyCFunction)promises, METH_VARARGS, NULL},
    {"take_in", (PyCFunction)take_in, METH_VARARGS, NULL},
    {0},
};

PyTypeObject CensusType = {
    .ob_base = PyVarObject_HEAD_INIT(NULL, 0).tp_name = "rulelang.native.Census",
    .tp_basicsize = sizeof(Census),
    .tp_flags = Py_TPFLAGS_DEFAULT,
    .tp_new = census_new,
    .tp_dealloc = (destructor)census_free,
    .tp_methods = methods,
};
