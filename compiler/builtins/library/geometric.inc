BUILTIN REAL dot(REAL left, REAL right)
{
    return left * right;
}

BUILTIN REAL dot(VECTOR(2) left, VECTOR(2) right)
{
    return mad(left.y, right.y, left.x * right.x);
}

BUILTIN REAL dot(VECTOR(3) left, VECTOR(3) right)
{
    return mad(left.z, right.z, dot(left.xy, right.xy));
}

BUILTIN REAL dot(VECTOR(4) left, VECTOR(4) right)
{
    return mad(left.w, right.w, dot(left.xyz, right.xyz));
}

BUILTIN VECTOR(3) cross(VECTOR(3) left, VECTOR(3) right)
{
    return mad(left.yzx, right.zxy, -(left.zxy * right.yzx));
}

BUILTIN VECTOR(4) cross(VECTOR(4) left, VECTOR(4) right)
{
    return (VECTOR(4))(cross(left.xyz, right.xyz), 0);
}

BUILTIN REAL length(REAL value)
{
    return fabs(value);
}

BUILTIN REAL distance(REAL from, REAL to)
{
    return fabs(from - to);
}

BUILTIN REAL normalize(REAL value)
{
    return fabs(value) > 0 ? copysign((REAL)1, value) : value;
}

#if REAL_BITS == 16
EACH_WIDTH(HALF_LENGTHS)
#else
// Whether a sum of squares overflowed, or may have lost bits to underflow.
HELPER bool needs_scaling(REAL square)
{
    return (square < POWER_OF_TWO(FRACTION_BITS - EXPONENT_BIAS)) | (square == INFINITY);
}

// The exponent that brings such a vector's squares into range.
HELPER int scaling_exponent(REAL square)
{
    int exponent = EXPONENT_BIAS / 2 + FRACTION_BITS + 2;
    return square < 1 ? exponent : -exponent;
}

EACH_WIDTH(LENGTHS)
#endif
