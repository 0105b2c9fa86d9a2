/* Check a program once, so that the interpreter can trust each operand of each instruction. */
#include <stdlib.h>

#include "machine.h"

#define AS_OPERANDS(name, operands) operands,
static const char *const OPERANDS[] = {INSTRUCTIONS(AS_OPERANDS)};

enum { STARTS = 1, IS_JUMPED_TO = 2 };

/* A cell's number becomes its offset in bytes, which saves the interpreter a shift. */
static bool is_cell(const Program *program, uint32_t *operand) {
    bool fits = *operand < program->named_cells;
    *operand *= sizeof(Value);
    return fits;
}

static bool fits(Program *program, char kind, uint32_t *at, char *marks) {
    uint32_t *operand = program->code + (*at)++;
    switch (kind) {
    case 'c':
        return is_cell(program, operand);
    case '*':
        for (uint32_t i = 0; i < *operand; i++)
            if (*at == program->code_size || !is_cell(program, program->code + (*at)++))
                return false;
        return true;
    case 'j':
        return *operand < program->code_size && (marks[*operand] |= IS_JUMPED_TO);
    case 'r':
        return *operand < program->rule_count;
    case 'p':
        return *operand < program->point_count;
    case 'u':
        return *operand < UNARY_COUNT;
    case 'b':
        return *operand < BINARY_COUNT;
    default:
        return *operand <= INT32_MAX;
    }
}

static const char *check_code(Program *program, char *marks) {
    uint32_t opcode = OP_HALT;
    for (uint32_t at = 0; at < program->code_size;) {
        marks[at] |= STARTS;
        if ((opcode = program->code[at++]) >= OPCODE_COUNT)
            return "there is no such instruction";
        for (const char *kind = OPERANDS[opcode]; *kind; kind++)
            if (at == program->code_size || !fits(program, *kind, &at, marks))
                return "an operand is missing or out of range";
    }
    if (opcode != OP_GIVE_UP)
        return "the code can run past its end";
    for (uint32_t i = 0; i < program->entry_count; i++) {
        if ((uint32_t)program->entries[i].start >= program->code_size)
            return "an entry is outside the code";
        marks[program->entries[i].start] |= IS_JUMPED_TO;
    }
    return memchr(marks, IS_JUMPED_TO, program->code_size) ? "a jump lands inside an instruction"
                                                           : NULL;
}

static const char *check_layout(const Program *program) {
    if (program->card_count > MOST_CARDS)
        return "there are too many cards";
    if (program->groups_from < BOX || program->groups_from > program->slot_room ||
        program->slot_room > UINT16_MAX || program->named_cells > MOST_CELLS / 4 ||
        program->group_size <= GROUP_FIELDS || program->group_size > UINT16_MAX)
        return "the slots do not fit";
    for (uint32_t card = 0; card < program->card_count; card++)
        if ((uint32_t)program->faces[card] > card)
            return "a card is a copy of a later one";
    return NULL;
}

/* What is wrong with a program, or NULL. */
const char *verify(Program *program) {
    const char *fault = check_layout(program);
    if (fault)
        return fault;
    char *marks = calloc((size_t)program->code_size + 1, 1);
    fault = marks ? check_code(program, marks) : "there is no memory to check it in";
    free(marks);
    return fault;
}
