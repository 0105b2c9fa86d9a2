/* The generator of runtime/chance.py. */
#include "machine.h"

uint64_t scramble(uint64_t seed) {
    uint64_t value = seed + 0x9E3779B97F4A7C15;
    value = (value ^ value >> 30) * 0xBF58476D1CE4E5B9;
    value = (value ^ value >> 27) * 0x94D049BB133111EB;
    return value ^ value >> 31;
}

uint32_t below(uint64_t *generator, uint32_t count) {
    *generator = *generator * 6364136223846793005 + 1442695040888963407;
    return (uint32_t)((*generator >> 32) * count >> 32);
}

/* Until its rolls are used up, a rigged generator is a list: the rolls, the seed, the number used.
 */
static uint32_t roll(Workspace *w, uint32_t count) {
    Value *held = w->cells + RANDOM;
    require(w, count > 0);
    uint64_t generator = (*held)[0];
    if (UNLIKELY(tag_of(*held) == LIST)) {
        Value rolls = nth(w, *held, 0);
        uint64_t used = nth(w, *held, 2)[0];
        if (used < length_of(rolls)) {
            *held = with_item(w, *held, natural(3), natural(used + 1));
            return (uint32_t)((uint64_t)(uint32_t)nth(w, rolls, used)[0] * count >> 32);
        }
        generator = scramble(nth(w, *held, 1)[0]);
    }
    uint32_t index = below(&generator, count);
    *held = natural(generator);
    return index;
}

Value pick(Workspace *w, Value list) { return nth(w, list, roll(w, length_of(list))); }

Value draw(Workspace *w, Value cards) {
    uint32_t index = roll(w, count_bits(cards)), card = 0;
    uint64_t bits = cards[0];
    for (int i = 1; i < WORDS && index >= (uint32_t)__builtin_popcountll(bits); i++) {
        index -= (uint32_t)__builtin_popcountll(bits);
        bits = cards[i];
        card += 64;
    }
    /* A search by halves, with no branch for the processor to guess at. */
    for (uint32_t half = 32; half; half /= 2) {
        uint32_t low = (uint32_t)__builtin_popcountll(bits & ((1ULL << half) - 1));
        uint32_t is_above = -(uint32_t)(index >= low);
        index -= low & is_above;
        bits >>= half & is_above;
        card += half & is_above;
    }
    return natural(card);
}
