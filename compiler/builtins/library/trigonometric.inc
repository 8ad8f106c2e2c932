// Only the last two bits of a quadrant count.
HELPER REAL reduce(REAL angle, private UNSIGNED *quadrant)
{
    REAL count = mad(angle, (REAL)M_2_PI, ROUNDER);
    *quadrant = AS_BITS(count);
    return subtract_quarter_turns(angle, count - ROUNDER);
}

// Too large for reduce().
HELPER bool is_huge(REAL angle)
{
    return fabs(angle) > BY_TYPE(0x1p17f, 0x1p20);
}

HELPER REAL small_sin(REAL angle)
{
    // Adding zero to the cube keeps the sign of a zero angle.
    REAL square = angle * angle;
    return mad(mad(square, angle, (REAL)0), sin_polynomial(square), angle);
}

HELPER REAL small_cos(REAL angle)
{
    REAL square = angle * angle;
    return mad(square, cos_polynomial(square), (REAL)1);
}

HELPER REAL turned_sin(REAL rest, UNSIGNED quadrant)
{
    REAL sine = small_sin(rest);
    REAL cosine = small_cos(rest);
    UNSIGNED sign = quadrant << (REAL_BITS - 2) & SIGN_BIT;
    return AS_REAL(AS_BITS((quadrant & 1) ? cosine : sine) ^ sign);
}

static OUTLINED __attribute__((overloadable)) REAL huge_sin(REAL angle, uint more_quarter_turns)
{
    ulong packed = reduce_huge(angle);
    ulong turns = (packed >> QUADRANT_SHIFT & 3) ^ 1;
    REAL rest = (REAL)as_double(packed ^ turns << QUADRANT_SHIFT) + (angle - angle);
    return turned_sin(rest, (UNSIGNED)turns + more_quarter_turns);
}

// The rare case comes last, so that the sine and the cosine of one angle share all the rest.
HELPER REAL shifted_sin(REAL angle, uint more_quarter_turns)
{
    UNSIGNED quadrant;
    REAL rest = reduce(angle, &quadrant);
    REAL result = turned_sin(rest, quadrant + more_quarter_turns);
    if (RARELY(is_huge(angle)))
        result = huge_sin(angle, more_quarter_turns);
    return result;
}

BUILTIN REAL sin(REAL angle)
{
    return shifted_sin(angle, 0);
}

BUILTIN REAL cos(REAL angle)
{
    return shifted_sin(angle, 1);
}

BUILTIN REAL sincos(REAL angle, private REAL *cosine)
{
    *cosine = shifted_sin(angle, 1);
    return shifted_sin(angle, 0);
}

BUILTIN REAL tan(REAL angle)
{
    UNSIGNED quadrant;
    REAL rest = reduce(angle, &quadrant);
    REAL sine = small_sin(rest);
    REAL cosine = small_cos(rest);
    REAL result = ((quadrant & 1) ? -cosine : sine) / ((quadrant & 1) ? sine : cosine);
    if (RARELY(is_huge(angle)))
        result = huge_sin(angle, 0) / huge_sin(angle, 1);
    return result;
}

// Whole turns and then quarter turns come off exactly.
HELPER REAL reduce_half_turns(REAL size, private UNSIGNED *quadrant)
{
    REAL within_turn = mad(trunc(size * (REAL)0.5), (REAL)-2, size);
    REAL count = mad(within_turn, (REAL)2, ROUNDER);
    *quadrant = AS_BITS(count);
    return mad(count - ROUNDER, (REAL)-0.5, within_turn) * (REAL)M_PI;
}

// Adding zero makes a zero positive, as the specification has it for positive angles.
BUILTIN REAL sinpi(REAL half_turns)
{
    UNSIGNED quadrant;
    REAL rest = reduce_half_turns(fabs(half_turns), &quadrant);
    return AS_REAL(AS_BITS(turned_sin(rest, quadrant) + 0) ^ (AS_BITS(half_turns) & SIGN_BIT));
}

BUILTIN REAL cospi(REAL half_turns)
{
    UNSIGNED quadrant;
    REAL rest = reduce_half_turns(fabs(half_turns), &quadrant);
    return turned_sin(rest, quadrant + 1) + 0;
}

BUILTIN REAL tanpi(REAL half_turns)
{
    return sinpi(half_turns) / cospi(half_turns);
}
