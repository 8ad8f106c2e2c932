#define PER_RADIAN(half_turn) (half_turn == 1 ? (REAL)M_1_PI : 1)

// Above one half, gives half the angle's distance from a right angle instead.
HELPER REAL folded_asin(REAL size, REAL half_turn)
{
    bool is_folded = size > (REAL)0.5;
    REAL square = is_folded ? mad(size, (REAL)-0.5, (REAL)0.5) : size * size;
    REAL folded = sqrt(square);
    REAL root = is_folded ? folded : size;
    return mad(root * square, asin_polynomial(square), root) * PER_RADIAN(half_turn);
}

HELPER REAL arc_sine(REAL value, REAL half_turn)
{
    REAL angle = folded_asin(fabs(value), half_turn);
    REAL unfolded = mad(angle, (REAL)-2, half_turn / 2);
    return copysign(fabs(value) > (REAL)0.5 ? unfolded : angle, value);
}

HELPER REAL arc_cosine(REAL value, REAL half_turn)
{
    REAL angle = copysign(folded_asin(fabs(value), half_turn), value);
    REAL unfolded = mad(angle, (REAL)2, value < 0 ? half_turn : 0);
    return fabs(value) > (REAL)0.5 ? unfolded : half_turn / 2 - angle;
}

HELPER REAL small_atan(REAL slope, REAL half_turn)
{
    REAL square = slope * slope;
    return mad(slope * square, atan_polynomial(square), slope) * PER_RADIAN(half_turn);
}

HELPER REAL arc_tangent(REAL slope, REAL half_turn)
{
    REAL size = fabs(slope);
    REAL inverse = 1 / size;
    REAL angle = small_atan(size > 1 ? inverse : size, half_turn);
    return copysign(size > 1 ? half_turn / 2 - angle : angle, slope);
}

HELPER REAL arc_tangent(REAL rise, REAL run, REAL half_turn)
{
    bool is_steep = fabs(rise) > fabs(run);
    REAL lesser = is_steep ? fabs(run) : fabs(rise);
    REAL greater = is_steep ? fabs(rise) : fabs(run);
    REAL angle = small_atan(lesser / greater, half_turn);
    // Two zeros or two infinities have no quotient.
    angle = lesser == greater ? (lesser == 0 ? 0 : half_turn / 4) : angle;
    angle = is_steep ? half_turn / 2 - angle : angle;
    return copysign(signbit(run) ? half_turn - angle : angle, rise);
}

BUILTIN REAL asin(REAL value)
{
    return arc_sine(value, (REAL)M_PI);
}

BUILTIN REAL asinpi(REAL value)
{
    return arc_sine(value, (REAL)1);
}

BUILTIN REAL acos(REAL value)
{
    return arc_cosine(value, (REAL)M_PI);
}

BUILTIN REAL acospi(REAL value)
{
    return arc_cosine(value, (REAL)1);
}

BUILTIN REAL atan(REAL slope)
{
    return arc_tangent(slope, (REAL)M_PI);
}

BUILTIN REAL atanpi(REAL slope)
{
    return arc_tangent(slope, (REAL)1);
}

BUILTIN REAL atan2(REAL rise, REAL run)
{
    return arc_tangent(rise, run, (REAL)M_PI);
}

BUILTIN REAL atan2pi(REAL rise, REAL run)
{
    return arc_tangent(rise, run, (REAL)1);
}
