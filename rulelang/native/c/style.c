/* The twin of `Style` in testing/steering.py. */
#include "search.h"

#include <math.h>

enum { UNIT = 256, RIGGING = 7 * UNIT, KEEPING = 6 * UNIT, STRONGEST = 50 * UNIT };
/* The fields of `Traits`. */
enum { NAME, KIND, VALUES, CARDS, FIELDS };

/* One of the legal actions, or the first of a kind. The catalogue keeps its traits alive. */
typedef struct {
    PyObject *action, *traits;
    Py_ssize_t kind;
    double sum; /* of the weights so far */
} Choice;

typedef struct {
    PyObject_HEAD
    PyObject *draw, *catalogue, *taken;
    unsigned long long seed;
    int shared, personal, words, luck;
    double resolve;
    PyObject *cards, *actions, *deal, *passes;
    PyObject *undealt, *kind_weights, *weights;
    /* Scratch space. */
    Choice *legal, *kinds;
    Py_ssize_t legal_room, kinds_room;
} Style;

static PyObject *actions_name, *player_name;

static int liking_for(Style *self, uint64_t number) {
    uint64_t value = self->seed + number + 0x9E3779B97F4A7C15;
    value = (value ^ value >> 30) * 0xBF58476D1CE4E5B9;
    value = (value ^ value >> 27) * 0x94D049BB133111EB;
    return (int)((value ^ value >> 31) >> 56) - 128;
}

static PyObject *field(const Choice *choice, int index) {
    return PyTuple_GET_ITEM(choice->traits, index);
}

static bool look_up(Style *self, Choice *choice) {
    if (choice->traits)
        return true;
    PyObject *traits = PyDict_GetItemWithError(self->catalogue, choice->action);
    if (!traits && !PyErr_Occurred()) {
        Py_XDECREF(PyObject_GetItem(self->catalogue, choice->action));
        if (!PyErr_Occurred())
            traits = PyDict_GetItemWithError(self->catalogue, choice->action);
    }
    choice->traits = traits;
    if (traits && PyTuple_Check(traits) && PyTuple_GET_SIZE(traits) == FIELDS &&
        PyTuple_Check(field(choice, VALUES)) && PyTuple_Check(field(choice, CARDS))) {
        choice->kind = PyLong_AsSsize_t(field(choice, KIND));
        if (choice->kind >= 0)
            return true;
    }
    if (!PyErr_Occurred())
        PyErr_SetString(PyExc_TypeError, "a catalogue keeps Traits");
    return false;
}

/* Keep a weight in a dictionary, and give it back. All weights are -1 after an error. */
static double kept(PyObject *weights, PyObject *key, double weight) {
    PyObject *number = PyErr_Occurred() ? NULL : PyFloat_FromDouble(weight);
    bool is_kept = number && !PyDict_SetItem(weights, key, number);
    Py_XDECREF(number);
    return is_kept ? weight : -1;
}

static double weigh_kind(Style *self, long seat, const Choice *choice) {
    uint64_t own = (uint64_t)(seat + 1) << 32 | choice->kind;
    PyObject *key = PyLong_FromUnsignedLongLong(own);
    if (!key)
        return -1;
    PyObject *known = PyDict_GetItemWithError(self->kind_weights, key);
    double weight = known ? PyFloat_AS_DOUBLE(known) : -1;
    if (!known && !PyErr_Occurred()) {
        PyObject *taken = PyDict_GetItemWithError(self->taken, field(choice, NAME));
        int liking =
            self->shared * liking_for(self, choice->kind) + self->personal * liking_for(self, own);
        weight = exp((double)liking / UNIT) / sqrt(1 + (taken ? PyLong_AsDouble(taken) : 0));
        weight = kept(self->kind_weights, key, weight);
    }
    Py_DECREF(key);
    return weight;
}

static double weigh(Style *self, Choice *choice, bool is_chance) {
    PyObject *known = PyDict_GetItemWithError(self->weights, choice->action);
    if (known)
        return PyFloat_AS_DOUBLE(known);
    if (PyErr_Occurred() || !look_up(self, choice))
        return -1;
    PyObject *values = field(choice, VALUES), *cards = field(choice, CARDS);
    int64_t liking = 0;
    for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(values); i++)
        liking += liking_for(self, PyLong_AsSsize_t(PyTuple_GET_ITEM(values, i)));
    liking *= is_chance ? self->luck : self->words;
    for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(cards); i++) {
        PyObject *card = PyTuple_GET_ITEM(cards, i);
        if (PySet_Contains(self->cards, card) > 0) {
            bool is_used = is_chance || PySet_Contains(self->actions, field(choice, NAME)) > 0;
            liking += is_used ? RIGGING : -KEEPING;
        } else if (!is_chance && PySequence_Contains(self->deal, card) > 0)
            liking -= KEEPING;
    }
    liking = Py_MAX(-STRONGEST, Py_MIN(STRONGEST, liking));
    return kept(self->weights, choice->action, exp((double)liking / UNIT));
}

static Choice *by_weight(Style *self, Choice *choices, Py_ssize_t count) {
    double share = drawn(self->draw), point = share * choices[count - 1].sum;
    Py_ssize_t index = 0;
    while (index < count - 1 && choices[index].sum <= point)
        index++;
    return share < 0 ? NULL : &choices[index];
}

/* One of the first `count` in `legal`. */
static Choice *among(Style *self, Py_ssize_t count, bool is_chance) {
    if (count == 1)
        return self->legal;
    double sum = 0;
    for (Py_ssize_t i = 0; i < count; i++) {
        double weight = weigh(self, &self->legal[i], is_chance);
        if (weight < 0)
            return NULL;
        self->legal[i].sum = sum += weight;
    }
    return by_weight(self, self->legal, count);
}

static Choice *outcome(Style *self, Py_ssize_t count) {
    for (Py_ssize_t index = 0; index < count && PyList_GET_SIZE(self->undealt); index++) {
        Choice *choice = &self->legal[index];
        if (!look_up(self, choice))
            return NULL;
        PyObject *cards = field(choice, CARDS);
        for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(cards); i++) {
            int is_undealt = PySequence_Contains(self->undealt, PyTuple_GET_ITEM(cards, i));
            if (!is_undealt)
                continue;
            if (is_undealt < 0)
                return NULL;
            Py_ssize_t at = PySequence_Index(self->undealt, PyTuple_GET_ITEM(cards, i));
            return at < 0 || PySequence_DelItem(self->undealt, at) ? NULL : choice;
        }
    }
    return among(self, count, true);
}

/* Keep the kinds that have one of these names, and say how many there are. 0 changes nothing. */
static Py_ssize_t keep_named(Style *self, Py_ssize_t count, PyObject *names) {
    Py_ssize_t named = 0;
    for (Py_ssize_t i = 0; i < count; i++)
        if (PySet_Contains(names, field(&self->kinds[i], NAME)) > 0)
            self->kinds[named++] = self->kinds[i];
    return named;
}

static Choice *decision(Style *self, Py_ssize_t count, long seat) {
    Py_ssize_t kinds = 0;
    for (Py_ssize_t i = 0; i < count; i++) {
        if (!look_up(self, &self->legal[i]))
            return NULL;
        Py_ssize_t at = kinds - 1;
        while (at >= 0 && self->kinds[at].kind != self->legal[i].kind)
            at--;
        if (at < 0)
            self->kinds[kinds++] = self->legal[i];
    }
    if (kinds == 1)
        return among(self, count, false);
    if (PySet_GET_SIZE(self->actions) || PySet_GET_SIZE(self->passes)) {
        double share = drawn(self->draw);
        if (share < 0)
            return NULL;
        if (share < self->resolve) {
            Py_ssize_t wished = keep_named(self, kinds, self->actions);
            if (!wished)
                wished = keep_named(self, kinds, self->passes);
            if (wished)
                kinds = wished;
        }
    }
    double sum = 0;
    for (Py_ssize_t i = 0; i < kinds; i++) {
        double weight = weigh_kind(self, seat, &self->kinds[i]);
        if (weight < 0)
            return NULL;
        self->kinds[i].sum = sum += weight;
    }
    Choice *chosen = by_weight(self, self->kinds, kinds);
    if (!chosen)
        return NULL;
    Py_ssize_t alike = 0;
    for (Py_ssize_t i = 0; i < count; i++)
        if (self->legal[i].kind == chosen->kind)
            self->legal[alike++] = self->legal[i];
    return among(self, alike, false);
}

static Choice *choose_from(Style *self, PyObject *actions, PyObject *player) {
    Py_ssize_t count = PyTuple_Check(actions) ? PyTuple_GET_SIZE(actions) : 0;
    if (!count) {
        PyErr_SetString(PyExc_IndexError, "there is nothing to choose from");
        return NULL;
    }
    if (!RESERVE(self->legal, self->legal_room, count) ||
        !RESERVE(self->kinds, self->kinds_room, count))
        return NULL;
    for (Py_ssize_t i = 0; i < count; i++)
        self->legal[i] = (Choice){.action = PyTuple_GET_ITEM(actions, i)};
    if (player == Py_None)
        return outcome(self, count);
    long seat = PyLong_AsLong(player);
    return seat == -1 && PyErr_Occurred() ? NULL : decision(self, count, seat);
}

static PyObject *choose(Style *self, PyObject *state) {
    PyObject *actions = PyObject_GetAttr(state, actions_name);
    PyObject *player = actions ? PyObject_GetAttr(state, player_name) : NULL;
    Choice *choice = player ? choose_from(self, actions, player) : NULL;
    PyObject *action = choice ? Py_NewRef(choice->action) : NULL;
    Py_XDECREF(actions);
    Py_XDECREF(player);
    return action;
}

static PyObject *style_new(PyTypeObject *type, PyObject *arguments, PyObject *Py_UNUSED(named)) {
    if (!actions_name && !(actions_name = PyUnicode_InternFromString("actions")))
        return NULL;
    if (!player_name && !(player_name = PyUnicode_InternFromString("player")))
        return NULL;
    Style *self = (Style *)type->tp_alloc(type, 0);
    PyObject *draw, *catalogue, *taken, *cards, *actions, *points, *deal, *passes;
    PyTypeObject *set = &PyFrozenSet_Type;
    if (!self || !PyArg_ParseTuple(arguments, "OO!O!(Kiiiid)(O!O!OOO!)", &draw, &PyDict_Type,
                                   &catalogue, &PyDict_Type, &taken, &self->seed, &self->shared,
                                   &self->personal, &self->words, &self->luck, &self->resolve, set,
                                   &cards, set, &actions, &points, &deal, set, &passes)) {
        Py_XDECREF(self);
        return NULL;
    }
    self->draw = Py_NewRef(draw);
    self->catalogue = Py_NewRef(catalogue);
    self->taken = Py_NewRef(taken);
    self->cards = Py_NewRef(cards);
    self->actions = Py_NewRef(actions);
    self->deal = Py_NewRef(deal);
    self->passes = Py_NewRef(passes);
    if (!(self->undealt = PySequence_List(deal)) || !(self->kind_weights = PyDict_New()) ||
        !(self->weights = PyDict_New()))
        Py_CLEAR(self);
    return (PyObject *)self;
}

static void style_free(Style *self) {
    PyObject *held[] = {self->draw,         self->catalogue, self->taken,  self->cards,
                        self->actions,      self->deal,      self->passes, self->undealt,
                        self->kind_weights, self->weights};
    for (size_t i = 0; i < sizeof held / sizeof *held; i++)
        Py_XDECREF(held[i]);
    PyMem_Free(self->legal);
    PyMem_Free(self->kinds);
    Py_TYPE(self)->tp_free(self);
}

static PyMethodDef methods[] = {
    {"choose", (PyCFunction)choose, METH_O, NULL},
    {0},
};

PyTypeObject StyleType = {
    .ob_base = PyVarObject_HEAD_INIT(NULL, 0).tp_name = "rulelang.native.Style",
    .tp_basicsize = sizeof(Style),
    .tp_flags = Py_TPFLAGS_DEFAULT,
    .tp_new = style_new,
    .tp_dealloc = (destructor)style_free,
    .tp_methods = methods,
};
