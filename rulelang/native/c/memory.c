/* A workspace's memory, and how a state goes into it and comes out. */
#include <stdlib.h>

#include "machine.h"

enum { GAVE_UP = 1, OUT_OF_ROOM };
enum { FIRST_HEAP = 1 << 12, MOST_BUFFERED = 1 << 22 };
/* A state keeps this many cells of dead lists before it is worth throwing them out. */
enum { SLACK = 24 };

bool open_workspace(Workspace *w, const Program *program) {
    *w = (Workspace){.program = program, .top = program->heap_from};
    w->capacity = program->heap_from + FIRST_HEAP;
    w->cells = calloc(w->capacity, sizeof(Value));
    if (w->cells && program->image)
        memcpy(w->cells, program->image, program->heap_from * sizeof(Value));
    return w->cells;
}

void close_workspace(Workspace *w) {
    void *blocks[] = {w->cells, w->stack.at, w->offers.at, w->flat.at, w->scratch.at, w->memos};
    for (size_t i = 0; i < sizeof blocks / sizeof *blocks; i++)
        free(blocks[i]);
}

void give_up(Workspace *w) { _longjmp(w->way_out, GAVE_UP); }
void out_of_room(Workspace *w) { _longjmp(w->way_out, OUT_OF_ROOM); }

static bool grow(Workspace *w) {
    size_t capacity = w->capacity < MOST_CELLS / 4 ? 4 * w->capacity : MOST_CELLS;
    Value *cells = capacity <= w->capacity ? NULL : realloc(w->cells, capacity * sizeof(Value));
    if (!cells)
        return false;
    memset(cells + w->capacity, 0, (capacity - w->capacity) * sizeof(Value));
    w->cells = cells;
    w->capacity = (uint32_t)capacity;
    return true;
}

/* Whether a job got to its end. One that fills the heap is begun again with a larger one, so no
 * pointer into the cells goes stale while it runs. */
bool attempt(Workspace *w, Job *job, void *data) {
    switch (_setjmp(w->way_out)) {
    case GAVE_UP:
        return false;
    case OUT_OF_ROOM:
        if (!grow(w))
            return false;
    }
    w->stack.size = w->flat.size = 0;
    w->fuel = w->program->limits.fuel;
    job(w, data);
    return true;
}

void widen(Workspace *w, Buffer *buffer) {
    size_t room = buffer->room ? 2 * buffer->room : 64;
    Value *at = room > MOST_BUFFERED ? NULL : realloc(buffer->at, room * sizeof(Value));
    require(w, at != NULL);
    buffer->at = at;
    buffer->room = room;
}

/* Add a value to `flat`: a list as its length, and then its items. Equal values give equal bits. */
void flatten(Workspace *w, Value value, int depth) {
    if (!has_items(value)) {
        push(w, &w->flat, value);
        return;
    }
    require(w, depth < MOST_NESTING);
    push(w, &w->flat, tagged(tag_of(value), length_of(value)));
    const Value *items = items_of(w, value);
    for (uint32_t i = 0; i < length_of(value); i++)
        flatten(w, items[i], depth + 1);
}

/* Copy a list's items to `scratch`, and give the list as it will be once that is the heap. */
static Value rescued(Workspace *w, Value list) {
    size_t at = w->program->heap_from + w->scratch.size;
    require(w, w->scratch.size + length_of(list) <= MOST_KEPT);
    const Value *items = items_of(w, list);
    for (uint32_t i = 0; i < length_of(list); i++)
        push(w, &w->scratch, items[i]);
    return tagged(tag_of(list), (uint64_t)at << 32 | length_of(list));
}

/* Throw out the lists that no slot leads to. */
void compact(Workspace *w) {
    uint32_t heap_from = w->program->heap_from;
    Buffer *kept = &w->scratch;
    kept->size = 0;
    for (Value *cell = w->cells; cell < w->cells + w->header.slot_count; cell++)
        if (has_items(*cell) && start_of(*cell) >= heap_from)
            *cell = rescued(w, *cell);
    size_t done = 0;
    for (int depth = 0; done < kept->size; depth++) {
        require(w, depth < MOST_NESTING / 2);
        for (size_t end = kept->size; done < end; done++) {
            Value value = kept->at[done];
            if (has_items(value) && start_of(value) >= heap_from) {
                value = rescued(w, value);
                kept->at[done] = value;
            }
        }
    }
    if (kept->size)
        memcpy(w->cells + heap_from, kept->at, kept->size * sizeof(Value));
    w->header.kept = (uint32_t)kept->size;
    w->top = heap_from + w->header.kept;
}

static const Entry *entry_of(Workspace *w, Value frame) {
    uint64_t index = nth(w, frame, 0)[0];
    require(w, index < w->program->entry_count);
    return w->program->entries + index;
}

void write_header(Workspace *w) {
    const Program *program = w->program;
    Header *header = &w->header;
    header->heap_size = w->top - program->heap_from;
    Value ask = w->cells[ASK];
    header->is_over = tag_of(ask) == OBJECT;
    header->is_mid_action = false;
    header->question = header->seat = -1;
    if (tag_of(ask) != LIST)
        return;
    header->question = (int32_t)(entry_of(w, ask) - program->entries);
    if (tag_of(nth(w, ask, 1)) != NONE)
        header->seat = (int32_t)whole(nth(w, ask, 1));
    Value frame = nth(w, ask, 2);
    for (; length_of(frame) && !entry_of(w, frame)->is_in_action; frame = nth(w, frame, 1))
        spend(w, 1);
    header->is_mid_action = length_of(frame) > 0;
}

/* Make the state in the workspace ready to be packed. */
void settle(Workspace *w) {
    if (w->top - w->program->heap_from > w->header.kept + SLACK)
        compact(w);
    write_header(w);
}

size_t packed_size(const Program *program, const Header *header) {
    size_t cells = (size_t)header->slot_count + header->heap_size;
    return sizeof(Header) + cells * sizeof(Value) + program->card_count * sizeof(uint16_t);
}

void pack(const Workspace *w, char *bytes) {
    size_t slots = w->header.slot_count * sizeof(Value), heap = w->header.heap_size * sizeof(Value);
    memcpy(bytes, &w->header, sizeof(Header));
    memcpy(bytes += sizeof(Header), w->cells, slots);
    memcpy(bytes += slots, w->cells + w->program->heap_from, heap);
    memcpy(bytes + heap, w->where, w->program->card_count * sizeof(uint16_t));
}

void unpack(Workspace *w, const char *bytes, size_t size) {
    const Program *program = w->program;
    Header header;
    require(w, size >= sizeof header);
    memcpy(&header, bytes, sizeof header);
    require(w, size == packed_size(program, &header));
    require(w,
            program->groups_from <= header.slot_count && header.slot_count <= program->slot_room);
    if (header.heap_size > w->capacity - program->heap_from)
        out_of_room(w);
    size_t slots = header.slot_count * sizeof(Value), heap = header.heap_size * sizeof(Value);
    w->header = header;
    memcpy(w->cells, bytes += sizeof header, slots);
    memcpy(w->cells + program->heap_from, bytes += slots, heap);
    memcpy(w->where, bytes + heap, program->card_count * sizeof(uint16_t));
    w->top = program->heap_from + header.heap_size;
}
