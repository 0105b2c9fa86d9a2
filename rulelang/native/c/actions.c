/* From the interpreter's offers to `Action`s, which are made once and then looked up.
 *
 * An offer is noted in `flat` without the GIL: a Note, and then its values. */
#include "bridge.h"

enum { MOST_KNOWN = 1 << 16 };

typedef union {
    Value cell;
    struct {
        uint32_t rule, size, repeat;
        /* Whether it is wanted, and whether it is the first of its rule in one list of actions. */
        bool is_taken, is_first;
    };
} Note;

struct Known {
    PyObject *action;
    uint64_t hash;
    Note note;
    Value values[];
};

/* Note some offers. If only the last is taken, the others settle its number. */
void note_offers(Workspace *w, size_t first, size_t last, bool are_all_taken) {
    for (size_t i = first; i < last; i++) {
        Value offer = w->offers.at[i];
        size_t at = w->flat.size;
        push(w, &w->flat, offer);
        const Value *values = items_of(w, offer);
        for (uint32_t n = 0; n < length_of(offer); n++)
            flatten(w, values[n], 0);
        Note *note = (Note *)(w->flat.at + at);
        note->rule = (uint32_t)offer[TOP];
        note->size = (uint32_t)(w->flat.size - at - 1);
        note->repeat = 0;
        note->is_taken = are_all_taken || i + 1 == last;
        note->is_first = i == first || offer[TOP] != w->offers.at[i - 1][TOP];
    }
}

void forget_actions(Interpreter *self) {
    Known **known = self->known;
    size_t room = self->known_room;
    self->known = NULL;
    self->known_count = self->known_room = 0;
    for (size_t i = 0; i < room; i++)
        if (known[i]) {
            Py_DECREF(known[i]->action);
            free(known[i]);
        }
    free(known);
}

int visit_actions(Interpreter *self, visitproc visit, void *arg) {
    for (size_t i = 0; i < self->known_room; i++)
        if (self->known[i])
            Py_VISIT(self->known[i]->action);
    return 0;
}

static void place(Interpreter *self, Known *known) {
    size_t at = known->hash & (self->known_room - 1);
    while (self->known[at])
        at = (at + 1) & (self->known_room - 1);
    self->known[at] = known;
}

static bool make_room(Interpreter *self) {
    if (self->known_count == MOST_KNOWN)
        forget_actions(self);
    if (2 * self->known_count < self->known_room)
        return true;
    size_t before = self->known_room, room = before ? 2 * before : 64;
    Known **old = self->known, **table = calloc(room, sizeof(Known *));
    if (!table)
        return false;
    self->known = table;
    self->known_room = room;
    for (size_t i = 0; i < before; i++)
        if (old[i])
            place(self, old[i]);
    free(old);
    return true;
}

static PyObject *make_action(Interpreter *self, const Note *note, uint64_t hash) {
    const Value *first = &note->cell + 1;
    PyObject *values = PyList_New(0);
    for (const Value *flat = first; values && flat < first + note->size;) {
        PyObject *value = decode(self, &flat);
        if (!value || PyList_Append(values, value))
            Py_CLEAR(values);
        Py_XDECREF(value);
    }
    PyObject *action =
        PyObject_CallFunction(self->action_for, "INI", note->rule, values, note->repeat);
    Known *known = action ? malloc(sizeof(Known) + note->size * sizeof(Value)) : NULL;
    if (!known || !make_room(self)) {
        free(known);
        return action;
    }
    *known = (Known){Py_NewRef(action), hash, *note};
    memcpy(known->values, first, note->size * sizeof(Value));
    place(self, known);
    self->known_count++;
    return action;
}

static PyObject *action_of(Interpreter *self, const Note *note) {
    const Value *values = &note->cell + 1;
    uint64_t hash = ((uint64_t)note->repeat << 32 | note->rule) * 0x9E3779B97F4A7C15;
    for (uint32_t i = 0; i < note->size; i++)
        hash = mixed(hash, values[i]);
    hash ^= hash >> 32;
    size_t mask = self->known_room - 1;
    for (size_t at = hash & mask; self->known && self->known[at]; at = (at + 1) & mask) {
        const Known *known = self->known[at];
        bool is_it = known->hash == hash && known->note.rule == note->rule &&
                     known->note.size == note->size && known->note.repeat == note->repeat;
        for (uint32_t i = 0; is_it && i < note->size; i++)
            is_it = same(known->values[i], values[i]);
        if (is_it)
            return Py_NewRef(known->action);
    }
    return make_action(self, note, hash);
}

/* The action of a note, numbered if any before it reads the same. `counts` has those, by text. */
static PyObject *numbered(Interpreter *self, Note *note, PyObject *counts) {
    if (note->is_first)
        PyDict_Clear(counts);
    PyObject *action = action_of(self, note);
    PyObject *earlier = action ? PyDict_GetItem(counts, action) : NULL;
    note->repeat = earlier ? (uint32_t)PyLong_AsLong(earlier) : 0;
    PyObject *count = action ? PyLong_FromLong(note->repeat + 1) : NULL;
    if (!count || PyDict_SetItem(counts, action, count))
        Py_CLEAR(action);
    else if (note->repeat && note->is_taken)
        Py_SETREF(action, action_of(self, note));
    Py_XDECREF(count);
    return action;
}

/* Put the actions that were noted as taken in an array, which must have room for them. */
bool take_actions(Desk *desk, PyObject **into) {
    Interpreter *self = desk->owner;
    const Buffer *flat = &desk->w.flat;
    PyObject *counts = NULL;
    size_t at = 0;
    while (at < flat->size) {
        Note *note = (Note *)(flat->at + at);
        size_t next = at + 1 + note->size;
        bool is_last = next == flat->size || ((Note *)(flat->at + next))->is_first;
        PyObject *action = NULL;
        if (!self->program.rules[note->rule].is_numbered || (note->is_first && is_last))
            action = action_of(self, note);
        else if (counts || (counts = PyDict_New()))
            action = numbered(self, note, counts);
        if (!action)
            break;
        if (note->is_taken)
            *into++ = action;
        else
            Py_DECREF(action);
        at = next;
    }
    Py_XDECREF(counts);
    return at == flat->size;
}
