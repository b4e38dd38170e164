/* The number of characters that printf prints, which is its result in HIP. The host formats the
 * text later, so the device works this out by itself. Only calls whose result is used pay for it. */
#include "overloads.h"

/* As on the host. */
#define MAX_FIELD (1 << 20)

/* A double has at most 767 significant decimal digits. */
#define LIMB 1000000000u
#define LIMBS 86

/* Exactly, a number's digits with the first in the place of 10^exponent. Zero has one digit. */
typedef struct {
    uint limbs[LIMBS];
    int digits, exponent;
} Decimal;

INLINE int count_digits(ulong value, uint base) {
    int count = 1;
    while (value /= base) count++;
    return count;
}

COLD void expand(private Decimal *number, ulong bits) {
    int power = max((int)(bits >> 52), 1) - 1075, used = 2;
    ulong mantissa = (bits & ~(~0UL << 52)) | (ulong)(bits >> 52 != 0) << 52;
    number->limbs[0] = mantissa % LIMB;
    number->limbs[1] = mantissa / LIMB;
    /* Dividing by 2 is multiplying by 5 and moving the point. */
    for (int left = abs(power); left > 0; left -= 12) {
        ulong factor = 1, carry = 0;
        for (int i = 0; i < min(left, 12); i++) factor *= power < 0 ? 5 : 2;
        for (int i = 0; i < used; i++) {
            carry += number->limbs[i] * factor;
            number->limbs[i] = carry % LIMB;
            carry /= LIMB;
        }
        if (carry) number->limbs[used++] = carry;
    }
    while (used > 1 && !number->limbs[used - 1]) used--;
    number->digits = 9 * (used - 1) + count_digits(number->limbs[used - 1], 10);
    number->exponent = mantissa ? number->digits - 1 + min(power, 0) : 0;
}

COLD uint digit(const private Decimal *number, int index) {
    int place = number->digits - 1 - index;
    uint limb = number->limbs[place / 9];
    for (int i = 0; i < place % 9; i++) limb /= 10;
    return limb % 10;
}

/* Rounds to `kept` digits, to even, which may raise the exponent. Gives how many are left without
 * trailing zeros. */
COLD int round_to(private Decimal *number, int kept) {
    int end = number->digits;
    while (end > 1 && digit(number, end - 1) == 0) end--;
    if (kept >= end) return end;
    uint next = digit(number, kept);
    bool up = next > 5 || (next == 5 && (end > kept + 1 || digit(number, kept - 1) % 2));
    while (kept > 0 && digit(number, kept - 1) == (up ? 9 : 0)) kept--;
    if (kept == 0) number->exponent++;
    return max(kept, 1);
}

INLINE int fraction_length(int digits, bool alternate) { return digits > 0 ? digits + 1 : alternate; }
INLINE int exponent_length(int exponent) { return abs(exponent) < 100 ? 4 : 5; }

/* `bits` has no sign, `letter` is in lower case, and a precision that was not given is negative. */
INLINE int real_length(ulong bits, char letter, int precision, bool alternate) {
    if (bits >> 52 == 0x7ff) return 3;
    if (letter == 'a') {
        if (precision < 0) precision = 13 - (int)ctz(bits | 1UL << 52) / 4;
        int exponent = bits ? max((int)(bits >> 52), 1) - 1023 : 0;
        return 3 + fraction_length(precision, alternate) + 2 + count_digits(abs(exponent), 10);
    }
    if (precision < 0) precision = 6;
    Decimal number;
    expand(&number, bits);
    if (letter == 'f') {
        if (number.exponent >= 0) round_to(&number, number.exponent + 1 + precision);
        return max(number.exponent, 0) + 1 + fraction_length(precision, alternate);
    }
    int wanted = letter == 'e' ? precision + 1 : max(precision, 1), left = round_to(&number, wanted);
    int shown = letter == 'e' || alternate ? wanted : left, exponent = number.exponent;
    if (letter == 'e' || exponent < -4 || exponent >= wanted)
        return 1 + fraction_length(shown - 1, alternate) + exponent_length(exponent);
    return max(exponent, 0) + 1 + fraction_length(shown - 1 - exponent, alternate);
}

INLINE int integer_length(ulong magnitude, char letter, int precision, bool alternate) {
    uint base = letter == 'o' ? 8 : letter == 'x' ? 16 : 10;
    int needed = magnitude ? count_digits(magnitude, base) : 0, digits = max(needed, precision < 0 ? 1 : precision);
    if (alternate && base == 8) return max(digits, needed + 1);
    return digits + (alternate && base == 16 && magnitude ? 2 : 0);
}

typedef struct {
    const generic char *text;
    const generic ulong *next, *end;
} Reader;

INLINE bool is_among(char letter, constant char *set) {
    while (*set && *set != letter) set++;
    return *set;
}

INLINE int read_number(private Reader *reader) {
    int number = 0;
    if (*reader->text == '*' && reader->next < reader->end) {
        reader->text++;
        return clamp((int)*reader->next++, -MAX_FIELD, MAX_FIELD);
    }
    while (*reader->text >= '0' && *reader->text <= '9') number = min(number * 10 + *reader->text++ - '0', MAX_FIELD);
    return number;
}

/* The length of the conversion after a `%`, or -1 if it is malformed. */
INLINE int conversion_length(private Reader *reader) {
    bool alternate = false, signs = false;
    for (; is_among(*reader->text, "-+ #0"); reader->text++) {
        alternate |= *reader->text == '#';
        signs |= *reader->text == '+' || *reader->text == ' ';
    }
    int width = abs(read_number(reader)), precision = -1, bits = 32, length = 0;
    if (*reader->text == '.') {
        reader->text++;
        precision = read_number(reader);
    }
    for (; is_among(*reader->text, "hljztL"); reader->text++) bits = *reader->text == 'h' ? bits / 2 : 64;
    char letter = *reader->text++, lower = letter | 0x20;
    if (letter == '%') return 1;
    if (!is_among(letter, "diouxXaAeEfFgGcsp") || reader->next == reader->end) return -1;
    ulong word = *reader->next++, raised = word << (64 - bits);
    if (letter == 'c') {
        length = 1;
    } else if (letter == 's') {
        while (word && length != precision && ((const generic char *)word)[length]) length++;
    } else if (letter == 'p') {
        length = word ? signs + integer_length(word, 'x', precision, true) : 5;
    } else if (letter == 'd' || letter == 'i') {
        length = (signs || (long)raised < 0) + integer_length(abs((long)raised >> (64 - bits)), letter, precision, false);
    } else if (is_among(lower, "oux")) {
        length = integer_length(raised >> (64 - bits), lower, precision, alternate);
    } else {
        length = (signs || word >> 63) + real_length(word << 1 >> 1, lower, precision, alternate);
    }
    return max(length, width);
}

/* The first of the `words` is the format. A string is given by its address. */
__attribute__((noinline)) uint __clr_printf_length(const generic ulong *words, uint count) {
    Reader reader = {(const generic char *)words[0], words + 1, words + count};
    uint total = 0;
    while (reader.text && *reader.text) {
        const generic char *after = ++reader.text;
        int length = after[-1] == '%' ? conversion_length(&reader) : -1;
        if (length < 0) reader.text = after;
        total += length < 0 ? 1 : length;
    }
    return total;
}
