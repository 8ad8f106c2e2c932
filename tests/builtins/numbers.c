// Conversions and integer functions, against arithmetic that is wide enough to be exact.
#include "tests/builtins/evaluate.h"

#include <math.h>

#define SAMPLES 2048
#define COLUMNS 16

typedef __int128 wide;

struct integer_type {
    const char *name;
    unsigned bits;
    bool is_signed;
};

struct float_type {
    const char *name;
    unsigned bits;
    int precision;
    int greatest_exponent;
};

static const struct integer_type integer_types[] = {
    {"char", 8, true}, {"uchar", 8, false}, {"short", 16, true}, {"ushort", 16, false},
    {"int", 32, true}, {"uint", 32, false}, {"long", 64, true},  {"ulong", 64, false}};
static const struct float_type float_types[] = {
    {"half", 16, 11, 16}, {"float", 32, 24, 128}, {"double", 64, 53, 1024}};
static long double (*const roundings[])(long double) = {rintl, truncl, ceill, floorl};

static wide greatest(const struct integer_type *type)
{
    return ((wide)1 << (type->bits - type->is_signed)) - 1;
}

static wide saturate(const struct integer_type *type, wide value)
{
    wide least = type->is_signed ? -greatest(type) - 1 : 0;
    return value < least ? least : value > greatest(type) ? greatest(type) : value;
}

static wide wrap(const struct integer_type *type, wide value)
{
    value &= ((wide)1 << type->bits) - 1;
    return value > greatest(type) ? value - ((wide)1 << type->bits) : value;
}

// Runs of ones and zeros, which is what limits and ties are made of, and plain noise.
static uint64_t awkward_bits(unsigned bits)
{
    uint64_t noise = evaluate_random();
    uint64_t value = (1ULL << noise % bits) + (noise >> 8 & 1 ? 1ULL << (noise >> 16) % bits : 0);
    value += (noise >> 32) % 3 - 1;
    return (noise >> 40) % 4 == 0 ? evaluate_random() : noise >> 63 ? -value : value;
}

static void *make_inputs(unsigned bits)
{
    char *values = malloc(SAMPLES * bits / 8);
    for (size_t i = 0; i < SAMPLES; i++) {
        uint64_t value = awkward_bits(bits);
        memcpy(values + i * bits / 8, &value, bits / 8);
    }
    return values;
}

static wide load_integer(const struct integer_type *type, const void *values, size_t index)
{
    uint64_t value = 0;
    memcpy(&value, (const char *)values + index * type->bits / 8, type->bits / 8);
    return wrap(type, value);
}

static long double load_float(const struct float_type *type, const void *values, size_t index)
{
    if (type->bits == 16)
        return (float)((const _Float16 *)values)[index];
    return type->bits == 32 ? ((const float *)values)[index] : ((const double *)values)[index];
}

static double round_to_float(const struct float_type *type, long double value, size_t mode)
{
    if (!isfinite(value) || value == 0)
        return (double)value;
    int last_place = (int)fmax(ilogbl(value), 2 - type->greatest_exponent) + 1 - type->precision;
    long double rounded = ldexpl(roundings[mode](ldexpl(value, -last_place)), last_place);
    long double limit = ldexpl(1 - ldexpl(1, -type->precision), type->greatest_exponent);
    bool goes_outwards = fabsl(roundings[mode](copysignl(0.75L, value))) == 1;
    return (double)(fabsl(rounded) <= limit ? rounded
                                            : copysignl(goes_outwards ? INFINITY : limit, value));
}

#define MODES(name) name "_rte(a), " name "_rtz(a), " name "_rtp(a), " name "_rtn(a)"
#define SATURATED(mode)                                                                            \
    "convert_char_sat" mode "(a), convert_uchar_sat" mode "(a), convert_short_sat" mode "(a), "    \
    "convert_ushort_sat" mode "(a), convert_int_sat" mode "(a), convert_uint_sat" mode "(a), "     \
    "convert_long_sat" mode "(a), convert_ulong_sat" mode "(a)"

static void check_to_floats(const char *name, unsigned bits, const void *inputs,
                            const long double *exact)
{
    static double results[SAMPLES][COLUMNS];
    evaluate(&(struct evaluation){"(double16)(" MODES("convert_half") ", " MODES(
                                      "convert_float") ", " MODES("convert_double") ", 0, 0, 0, 0)",
                                  name, "double16", bits / 8, sizeof results[0], SAMPLES,
                                  .inputs = {inputs}},
             results);
    for (size_t i = 0; i < SAMPLES * 12; i++) {
        size_t row = i / 12;
        size_t column = i % 12;
        double expected = round_to_float(&float_types[column / 4], exact[row], column % 4);
        double found = results[row][column];
        bool is_right = isnan(expected)
                            ? isnan(found)
                            : found == expected && !signbit(found) == !signbit(expected);
        if (!CHECK_THAT(is_right, "%s %La to %s in mode %zu gives %a", name, exact[row],
                        float_types[column / 4].name, column % 4, found))
            return;
    }
}

static void check_to_integers(const char *name, unsigned bits, const void *inputs,
                              const long double *exact, size_t first_mode)
{
    static uint64_t results[SAMPLES][COLUMNS];
    const char *expression = first_mode == 0
                                 ? "(ulong16)(" SATURATED("_rte") ", " SATURATED("") ")"
                                 : "(ulong16)(" SATURATED("_rtp") ", " SATURATED("_rtn") ")";
    evaluate(&(struct evaluation){expression, name, "ulong16", bits / 8, sizeof results[0], SAMPLES,
                                  .inputs = {inputs}},
             results);
    for (size_t i = 0; i < SAMPLES * COLUMNS; i++) {
        size_t row = i / COLUMNS;
        size_t column = i % COLUMNS;
        long double whole = isnan(exact[row]) ? 0 : roundings[first_mode + column / 8](exact[row]);
        wide expected =
            saturate(&integer_types[column % 8], (wide)fminl(fmaxl(whole, -0x1p70L), 0x1p70L));
        if (!CHECK_THAT(results[row][column] == (uint64_t)expected,
                        "%s %La to %s in mode %zu gives %#lx", name, exact[row],
                        integer_types[column % 8].name, first_mode + column / 8,
                        results[row][column]))
            return;
    }
}

TEST(integers_convert_in_every_mode)
{
    for (const struct integer_type *type = integer_types; type < integer_types + 8; type++) {
        void *inputs = make_inputs(type->bits);
        long double exact[SAMPLES];
        for (size_t i = 0; i < SAMPLES; i++)
            exact[i] = (long double)load_integer(type, inputs, i);
        check_to_integers(type->name, type->bits, inputs, exact, 0);
        check_to_floats(type->name, type->bits, inputs, exact);
        free(inputs);
    }
}

TEST(floats_convert_in_every_mode)
{
    for (const struct float_type *type = float_types; type < float_types + 3; type++) {
        void *inputs = make_inputs(type->bits);
        long double exact[SAMPLES];
        for (size_t i = 0; i < SAMPLES; i++) {
            double near_limit =
                ldexp((double)(int64_t)awkward_bits(64), -(int)(i % 3 ? i % 60 : 0));
            if (i % 4 && type->bits == 64)
                ((double *)inputs)[i] = near_limit;
            if (i % 4 && type->bits == 32)
                ((float *)inputs)[i] = (float)near_limit;
            exact[i] = load_float(type, inputs, i);
        }
        check_to_integers(type->name, type->bits, inputs, exact, 0);
        check_to_integers(type->name, type->bits, inputs, exact, 2);
        check_to_floats(type->name, type->bits, inputs, exact);
        free(inputs);
    }
}

static const char integer_functions[] =
    "(ulong16)(abs(a), abs_diff(a, b), add_sat(a, b), sub_sat(a, b), hadd(a, b), rhadd(a, b), "
    "mul_hi(a, b), mad_hi(a, b, c), mad_sat(a, b, c), rotate(a, b), clz(a), popcount(a), "
    "clamp(a, min(b, c), max(b, c)), bitselect(a, b, c), bitfield_extract_signed(a, 2, c & 3), "
    "bitfield_insert(a, b, 3, c & 3))";

static void expect_integers(const struct integer_type *type, const wide operands[3], wide *expected)
{
    wide first = operands[0];
    wide second = operands[1];
    wide third = operands[2];
    uint64_t pattern = (uint64_t)first & UINT64_MAX >> (64 - type->bits);
    unsigned __int128 product = (unsigned __int128)first * (unsigned __int128)second;
    wide high = wrap(type, (wide)(product >> type->bits));
    bool is_huge = !type->is_signed && product >> 64;
    wide turned = (wide)pattern << (second & (type->bits - 1));
    wide lesser = second < third ? second : third;
    wide greater = second + third - lesser;
    wide ones = (1 << (third & 3)) - 1;
    wide field = first >> 2 & ones;
    const wide row[COLUMNS] = {first < 0 ? -first : first,
                               first < second ? second - first : first - second,
                               saturate(type, first + second),
                               saturate(type, first - second),
                               (first + second) >> 1,
                               (first + second + 1) >> 1,
                               high,
                               wrap(type, high + third),
                               is_huge ? greatest(type) : saturate(type, (wide)product + third),
                               wrap(type, turned | turned >> type->bits),
                               pattern ? __builtin_clzll(pattern) - (64 - type->bits) : type->bits,
                               __builtin_popcountll(pattern),
                               first < lesser    ? lesser
                               : first > greater ? greater
                                                 : first,
                               (first & ~third) | (second & third),
                               field > ones / 2 ? field - ones - 1 : field,
                               (first & ~(ones << 3)) | (second & ones) << 3};
    memcpy(expected, row, sizeof row);
}

static void check_integer_functions(const struct integer_type *type)
{
    static uint64_t results[SAMPLES][COLUMNS];
    void *inputs[] = {make_inputs(type->bits), make_inputs(type->bits), make_inputs(type->bits)};
    evaluate(&(struct evaluation){integer_functions, type->name, "ulong16", type->bits / 8,
                                  sizeof results[0], SAMPLES,
                                  .inputs = {inputs[0], inputs[1], inputs[2]}},
             results);
    bool is_right = true;
    for (size_t i = 0; i < SAMPLES && is_right; i++) {
        const wide operands[] = {load_integer(type, inputs[0], i), load_integer(type, inputs[1], i),
                                 load_integer(type, inputs[2], i)};
        wide expected[COLUMNS];
        expect_integers(type, operands, expected);
        for (size_t j = 0; j < COLUMNS; j++) {
            is_right &= CHECK_THAT(results[i][j] == (uint64_t)expected[j],
                                   "%s function %zu of %#lx, %#lx, %#lx gives %#lx", type->name, j,
                                   (uint64_t)operands[0], (uint64_t)operands[1],
                                   (uint64_t)operands[2], results[i][j]);
        }
    }
    for (size_t i = 0; i < COUNT_OF(inputs); i++)
        free(inputs[i]);
}

TEST(integer_functions_are_exact)
{
    for (size_t i = 0; i < COUNT_OF(integer_types); i++)
        check_integer_functions(&integer_types[i]);
}
