// The maths functions against the C library's long double ones, within the specification's bounds.
#include "tests/builtins/evaluate.h"

#include <float.h>
#include <limits.h>
#include <math.h>

#ifndef SAMPLES
#define SAMPLES 12000
#endif

#define PI 3.14159265358979323846264338327950288L
#define EXACT 0.5

typedef long double real;

struct format {
    const char *name;
    size_t size;
    int precision;
    int least_exponent; // of a normal number, as frexp counts
    int greatest_exponent;
};

static const struct format half_format = {"half", 2, 11, -13, 16};
static const struct format float_format = {"float", 4, FLT_MANT_DIG, FLT_MIN_EXP, FLT_MAX_EXP};
static const struct format double_format = {"double", 8, DBL_MANT_DIG, DBL_MIN_EXP, DBL_MAX_EXP};

struct function {
    const char *expression;
    double ulps;
    double range; // where most inputs are drawn from, on both sides of zero
    real (*unary)(real);
    real (*binary)(real, real);
};

static real sinpi_reference(real value)
{
    real rest = remainderl(value, 2);
    rest = fabsl(rest) > 0.5L ? copysignl(1, rest) - rest : rest;
    return rest == 0 ? copysignl(0, value) : sinl(rest * PI);
}

static real cospi_reference(real value)
{
    return sinl((0.5L - fabsl(remainderl(value, 2))) * PI);
}

static int as_count(real value)
{
    return isnan(value) ? 0 : (int)fminl(fmaxl(value, INT_MIN), INT_MAX);
}

static real rootn_reference(real base, real degree)
{
    int count = as_count(degree);
    real size = powl(fabsl(base), 1.0L / count);
    return count % 2 ? copysignl(size, base) : count == 0 || base < 0 ? NAN : size;
}

static real powr_reference(real base, real power)
{
    bool is_undefined = base < 0 || isunordered(base, power) || (base == 1 && isinf(power)) ||
                        (power == 0 && (base == 0 || isinf(base)));
    return is_undefined ? NAN : powl(fabsl(base), power);
}

static real quotient_reference(real dividend, real divisor)
{
    real rest = remainderl(dividend, divisor);
    if (isnan(rest) || isinf(divisor))
        return 0;
    real reduced = fmodl(fabsl(dividend), 128 * fabsl(divisor));
    long count = lrintl((reduced - remainderl(reduced, divisor)) / fabsl(divisor)) % 128;
    return !signbit(dividend) == !signbit(divisor) ? count : -count;
}

static real fraction_reference(real value)
{
    int exponent = 0;
    return frexpl(value, &exponent);
}

#define UNARY(name, formula)                                                                       \
    static real name##_reference(real value)                                                       \
    {                                                                                              \
        return formula;                                                                            \
    }
#define BINARY(name, formula)                                                                      \
    static real name##_reference(real first, real second)                                          \
    {                                                                                              \
        return formula;                                                                            \
    }

UNARY(rsqrt, 1 / sqrtl(value))
UNARY(tanpi, sinpi_reference(value) / cospi_reference(value))
UNARY(asinpi, asinl(value) / PI)
UNARY(acospi, acosl(value) / PI)
UNARY(atanpi, atanl(value) / PI)
UNARY(modf, copysignl(isinf(value) ? 0 : value - truncl(value), value))
UNARY(exponent, isfinite(value) && value != 0 ? ilogbl(value) + 1 : 0)
UNARY(cube, value * value * value)
BINARY(atan2pi, atan2l(first, second) / PI)
BINARY(pown, powl(first, as_count(second)))
BINARY(ldexp, ldexpl(first, as_count(second)))

static const struct function exponentials[] = {
    {"exp(a)", 3, 110, .unary = expl},        {"exp2(a)", 3, 160, .unary = exp2l},
    {"exp10(a)", 3, 50, .unary = exp10l},     {"expm1(a)", 3, 2, .unary = expm1l},
    {"sinh(a)", 4, 3, .unary = sinhl},        {"cosh(a)", 4, 92, .unary = coshl},
    {"tanh(a)", 5, 2, .unary = tanhl},        {"log(a)", 3, 3, .unary = logl},
    {"log2(a)", 3, 3, .unary = log2l},        {"log10(a)", 3, 3, .unary = log10l},
    {"log1p(a)", 2, 2, .unary = log1pl},      {"asinh(a)", 4, 2, .unary = asinhl},
    {"acosh(a)", 4, 2, .unary = acoshl},      {"atanh(a)", 5, 1, .unary = atanhl},
    {"erf(a)", 16, 5, .unary = erfl},         {"erfc(a)", 16, 11, .unary = erfcl},
    {"tgamma(a)", 16, 190, .unary = tgammal}, {0}};

static const struct function powers[] = {
    {"rsqrt(a)", 2, 4, .unary = rsqrt_reference},
    {"cbrt(a)", 2, 8, .unary = cbrtl},
    {"hypot(a, b)", 4, 4, .binary = hypotl},
    {"pow(a, b)", 16, 30, .binary = powl},
    {"pow(a, 3)", 16, 30, .unary = cube_reference},
    {"powr(a, b)", 16, 30, .binary = powr_reference},
    {"pown(a, convert_int_sat(b))", 16, 30, .binary = pown_reference},
    {"rootn(a, convert_int_sat(b))", 16, 30, .binary = rootn_reference},
    {0}};

static const struct function angles[] = {{"sin(a)", 4, 1e5, .unary = sinl},
                                         {"cos(a)", 4, 10, .unary = cosl},
                                         {"(sincos(a, &other), other)", 4, 2e6, .unary = cosl},
                                         {"tan(a)", 5, 10, .unary = tanl},
                                         {"sinpi(a)", 4, 4, .unary = sinpi_reference},
                                         {"cospi(a)", 4, 4, .unary = cospi_reference},
                                         {"tanpi(a)", 6, 4, .unary = tanpi_reference},
                                         {"asin(a)", 4, 1, .unary = asinl},
                                         {"acos(a)", 4, 1, .unary = acosl},
                                         {"atan(a)", 5, 3, .unary = atanl},
                                         {"atan2(a, b)", 6, 3, .binary = atan2l},
                                         {"asinpi(a)", 5, 1, .unary = asinpi_reference},
                                         {"acospi(a)", 5, 1, .unary = acospi_reference},
                                         {"atanpi(a)", 5, 3, .unary = atanpi_reference},
                                         {"atan2pi(a, b)", 6, 3, .binary = atan2pi_reference},
                                         {0}};

static const struct function exact_functions[] = {
    {"round(a)", EXACT, 10, .unary = roundl},
    {"logb(a)", EXACT, 10, .unary = logbl},
    {"modf(a, &other)", EXACT, 10, .unary = modf_reference},
    {"frexp(a, &whole)", EXACT, 10, .unary = fraction_reference},
    {"(frexp(a, &whole), whole)", EXACT, 10, .unary = exponent_reference},
    {"ldexp(a, convert_int_sat(b))", EXACT, 2200, .binary = ldexp_reference},
    {"fdim(a, b)", EXACT, 10, .binary = fdiml},
    {"fmod(a, b)", EXACT, 100, .binary = fmodl},
    {"remainder(a, b)", EXACT, 100, .binary = remainderl},
    {"(remquo(a, b, &whole), whole)", EXACT, 100, .binary = quotient_reference},
    {0}};

static real load(const struct format *format, const void *values, size_t index)
{
    if (format == &half_format)
        return (float)((const _Float16 *)values)[index];
    return format == &float_format ? ((const float *)values)[index]
                                   : ((const double *)values)[index];
}

static void store(const struct format *format, void *values, size_t index, real value)
{
    if (format == &half_format)
        ((_Float16 *)values)[index] = (_Float16)value;
    else if (format == &float_format)
        ((float *)values)[index] = (float)value;
    else
        ((double *)values)[index] = (double)value;
}

#define EDGES ((size_t)48)

static real edge(const struct format *format, size_t index)
{
    real epsilon = ldexpl(1, 1 - format->precision);
    real least = ldexpl(0.5, format->least_exponent);
    const real sizes[EDGES / 2] = {0,
                                   INFINITY,
                                   NAN,
                                   1,
                                   2,
                                   3,
                                   0.5,
                                   1.5,
                                   2.5,
                                   1 + epsilon,
                                   1 - epsilon / 2,
                                   0.5 - epsilon / 4,
                                   least,
                                   least * epsilon,
                                   least * (1 - epsilon),
                                   1 / epsilon + 1,
                                   0x1p31 - 128,
                                   PI,
                                   PI / 2,
                                   ldexpl(1 - epsilon / 2, format->greatest_exponent),
                                   format->greatest_exponent,
                                   format->greatest_exponent * M_LN2 + 0.5,
                                   (format->precision / 2.0 - format->least_exponent) * M_LN2,
                                   0x1.6ac5b262ca1ffp+849};
    return index % 2 ? -sizes[index / 2] : sizes[index / 2];
}

// Every pair of edge cases, and then in turn any size at all, the range, and the start of the
// range.
static void *make_inputs(const struct format *format, double range, size_t edge_period)
{
    void *values = calloc(SAMPLES, format->size);
    int least = format->least_exponent - format->precision;
    for (size_t i = 0; i < SAMPLES; i++) {
        real value = (int64_t)evaluate_random() * 0x1p-63L;
        if (i < EDGES * EDGES)
            value = edge(format, i / edge_period % EDGES);
        else if (i % 3 == 0)
            value = ldexpl(
                value, least + (int)(evaluate_random() % (format->greatest_exponent - least + 1)));
        else
            value *= i % 3 == 1 ? range : ldexpl(range, -(int)(evaluate_random() % 10));
        store(format, values, i, value);
    }
    return values;
}

static double ulp_error(const struct format *format, real found, real expected)
{
    if (isnan(found) || isnan(expected))
        return isnan(found) && isnan(expected) ? 0 : INFINITY;
    if (!signbit(found) != !signbit(expected))
        return INFINITY;
    real end = ldexpl(1, format->greatest_exponent);
    if (isinf(found) && fabsl(expected) >= end)
        return 0;
    int exponent = expected == 0 ? INT_MIN / 2 : ilogbl(fminl(fabsl(expected), end)) + 1;
    exponent = exponent < format->least_exponent ? format->least_exponent : exponent;
    real size = fabsl(fminl(fabsl(found), end) - fabsl(expected));
    return (double)ldexpl(size, format->precision - exponent);
}

static void check_function(const struct format *format, const struct function *function)
{
    void *firsts = make_inputs(format, function->range, 1);
    void *seconds = make_inputs(format, function->range, EDGES);
    void *results = calloc(SAMPLES, format->size);
    evaluate(&(struct evaluation){function->expression, format->name, format->name, format->size,
                                  format->size, SAMPLES, .inputs = {firsts, seconds}},
             results);
    double worst = 0;
    size_t where = 0;
    for (size_t i = 0; i < SAMPLES; i++) {
        real first = load(format, firsts, i);
        real expected = function->unary ? function->unary(first)
                                        : function->binary(first, load(format, seconds, i));
        double error = ulp_error(format, load(format, results, i), expected);
        if (error > worst) {
            worst = error;
            where = i;
        }
    }
    // The specification's bounds for half are all at least 1 ulp.
    double bound = format == &half_format ? fmin(function->ulps, 1) : function->ulps;
    CHECK_THAT(worst <= bound, "%s %s is off by %g ulp: a = %La and b = %La give %La", format->name,
               function->expression, worst, load(format, firsts, where),
               load(format, seconds, where), load(format, results, where));
    free(firsts);
    free(seconds);
    free(results);
}

static void check_functions(const struct format *format, const struct function *functions)
{
    for (; functions->expression; functions++)
        check_function(format, functions);
}

static void check_format(const struct format *format)
{
    check_functions(format, exponentials);
    check_functions(format, powers);
    check_functions(format, angles);
    check_functions(format, exact_functions);
}

TEST(float_functions_keep_their_bounds)
{
    check_format(&float_format);
}

TEST(double_functions_keep_their_bounds)
{
    check_format(&double_format);
}

TEST(half_functions_keep_their_bounds)
{
    check_functions(&half_format, exact_functions);
    check_function(&half_format, &exponentials[0]);
    check_function(&half_format, &angles[2]);
}

// Addends near the product's negation are where an unfused or twice rounded result shows.
static void check_fma(const struct format *format)
{
    void *inputs[] = {make_inputs(format, 4, 1), make_inputs(format, 4, EDGES),
                      make_inputs(format, 4, 7)};
    for (size_t i = 0; i < SAMPLES; i += 4)
        store(format, inputs[2], i, -load(format, inputs[0], i) * load(format, inputs[1], i));
    void *results = calloc(SAMPLES, format->size);
    evaluate(&(struct evaluation){"fma(a, b, c)", format->name, format->name, format->size,
                                  format->size, SAMPLES,
                                  .inputs = {inputs[0], inputs[1], inputs[2]}},
             results);
    for (size_t i = 0; i < SAMPLES; i++) {
        double left = (double)load(format, inputs[0], i);
        double right = (double)load(format, inputs[1], i);
        double addend = (double)load(format, inputs[2], i);
        double expected = format == &float_format ? fmaf((float)left, (float)right, (float)addend)
                                                  : fma(left, right, addend);
        // The sum of a product of halves and a half is exact in 64 bits, or far from any tie.
        if (format == &half_format)
            expected = (_Float16)((real)left * right + addend);
        if (!CHECK_THAT(ulp_error(format, load(format, results, i), expected) == 0,
                        "%s fma(%a, %a, %a) gives %La", format->name, left, right, addend,
                        load(format, results, i)))
            break;
    }
    for (size_t i = 0; i < COUNT_OF(inputs); i++)
        free(inputs[i]);
    free(results);
}

TEST(half_fma_rounds_once)
{
    check_fma(&half_format);
}

#if defined(__x86_64__) // every AArch64 CPU fuses
CHILD_TEST(without_fma)
{
    check_fma(&float_format);
    check_fma(&double_format);
    check_format(&float_format);
    check_functions(&double_format, angles);
}

TEST(bounds_hold_on_the_least_instruction_set)
{
    harness_check_child("without_fma", (const char *[]){"WEFT_ISA=sse4.2", NULL});
}
#endif

static void check_fast(const char *expression, real (*reference)(real), const char *options)
{
    enum { COUNT = 1000 };
    float inputs[COUNT];
    float results[COUNT];
    for (size_t i = 0; i < COUNT; i++)
        inputs[i] = (float)(i + 1) / 100;
    evaluate(&(struct evaluation){expression, "float", "float", sizeof(float), sizeof(float), COUNT,
                                  .inputs = {inputs}, .options = options},
             results);
    for (size_t i = 0; i < COUNT; i++) {
        real expected = reference(inputs[i]);
        if (!CHECK_THAT(fabsl(results[i] - expected) <= 2e-6 * fmaxl(fabsl(expected), 1),
                        "%s gives %g for %g", expression, results[i], inputs[i]))
            break;
    }
}

TEST(fast_functions_are_close)
{
    check_fast("native_exp(a)", expl, NULL);
    check_fast("native_log(a)", logl, NULL);
    check_fast("native_sin(a)", sinl, NULL);
    check_fast("native_powr(a, 3.0f)", cube_reference, NULL);
    check_fast("cos(a)", cosl, "-cl-fast-relaxed-math");
    check_fast("-pow(-a, b + 3)", cube_reference, "-cl-fast-relaxed-math");
}
