/* A game between random bots, each with a generator of its own, as lab/match.py plays it. */
#include "bridge.h"

enum { MOST_SEATS = 256, STEPS = 1024 };

/* A stretch of the game: at most `most` steps, and about a tank of fuel. */
typedef struct {
    uint64_t generators[MOST_SEATS], next_generators[MOST_SEATS];
    uint8_t seats[STEPS];
    uint32_t players, most, steps;
} Stretch;

static void match_job(Workspace *w, void *data) {
    Stretch *stretch = data;
    const Program *program = w->program;
    int64_t fuel = program->limits.fuel;
    load(w, true);
    memcpy(stretch->next_generators, stretch->generators, stretch->players * sizeof(uint64_t));
    for (stretch->steps = 0; stretch->steps < stretch->most && fuel > 0; stretch->steps++) {
        if (tag_of(w->cells[ASK]) == OBJECT)
            break;
        Value seat = nth(w, w->cells[ASK], 1);
        require(w, tag_of(seat) == POSITIVE && seat[0] < stretch->players);
        stretch->seats[stretch->steps] = (uint8_t)seat[0];
        fuel -= random_step(w, stretch->next_generators + seat[0], true);
    }
    settle(w);
}

/* Add a stretch's actions to the lists of their seats. */
static bool share_out(Desk *desk, const Stretch *stretch, PyObject *taken) {
    PyObject *actions[STEPS];
    memset(actions, 0, stretch->steps * sizeof *actions);
    bool is_done = take_actions(desk, actions);
    for (uint32_t i = 0; i < stretch->steps; i++) {
        is_done = is_done && !PyList_Append(PyTuple_GET_ITEM(taken, stretch->seats[i]), actions[i]);
        Py_XDECREF(actions[i]);
    }
    return is_done;
}

/* The last state, which has no history of its own. None if the game fails or outlasts `left`. */
PyObject *play_at_random(PyObject *module, PyObject *args) {
    (void)module;
    PyObject *state, *seeds, *taken, *last = NULL;
    long long left;
    if (!PyArg_ParseTuple(args, "O!O!O!L", runtime.state, &state, &PyTuple_Type, &seeds,
                          &PyTuple_Type, &taken, &left))
        return NULL;
    Stretch stretch;
    stretch.players = (uint32_t)Py_MIN(MOST_SEATS, Py_MIN(Py_SIZE(seeds), Py_SIZE(taken)));
    for (uint32_t seat = 0; seat < stretch.players; seat++)
        stretch.generators[seat] = PyLong_AsUnsignedLongLongMask(PyTuple_GET_ITEM(seeds, seat));
    Desk *desk = PyErr_Occurred() ? NULL : desk_for(state);
    if (!desk)
        return NULL;
    for (; !last && left > 0 && !PyErr_CheckSignals(); left -= stretch.steps) {
        stretch.most = (uint32_t)Py_MIN(left, STEPS);
        if (!attempt(&desk->w, match_job, &stretch) || !repack(desk) ||
            !share_out(desk, &stretch, taken))
            break;
        memcpy(stretch.generators, stretch.next_generators, stretch.players * sizeof(uint64_t));
        if (desk->w.header.is_over &&
            !(last = new_state(desk, Py_NewRef(ATTRIBUTE(state, history)), NULL)))
            break;
    }
    put_back(desk);
    return last || PyErr_Occurred() ? last : Py_NewRef(Py_None);
}
