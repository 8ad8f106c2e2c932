BUILTIN REAL rsqrt(REAL value)
{
    REAL result = normal_rsqrt(value);
    if (RARELY(!IS_POSITIVE_NORMAL(value)))
        result = 1 / sqrt(value);
    return result;
}

HELPER REAL improve_cube_root(REAL root, REAL cube)
{
    return mad(cube / (root * root) - root, (REAL)1 / 3, root);
}

BUILTIN REAL cbrt(REAL value)
{
    bool is_tiny = fabs(value) < LEAST_NORMAL;
    REAL cube = fabs(value) * (is_tiny ? POWER_OF_TWO(54) : 1);
    // A third of the bits, with the bias made good, is within 4%. Each step squares that.
    int high_bits = (int)(AS_BITS(cube) >> (REAL_BITS - 32));
    int guess = (int)((float)high_bits * (1.0f / 3)) + BY_TYPE(0x2a510000, 0x2a9f7000);
    REAL root = AS_REAL((UNSIGNED)guess << (REAL_BITS - 32));
    root = improve_cube_root(improve_cube_root(improve_cube_root(root, cube), cube), cube);
    root = BY_TYPE(root, improve_cube_root(root, cube));
    root *= is_tiny ? POWER_OF_TWO(-18) : 1;
    return (isfinite(value) & (value != 0)) ? copysign(root, value) : value;
}

BUILTIN REAL hypot(REAL left, REAL right)
{
    REAL square = mad(left, left, right * right);
    REAL scale = 1;
    if (RARELY(!(square >= POWER_OF_TWO(FRACTION_BITS - EXPONENT_BIAS) && square < INFINITY))) {
        int exponent = (EXPONENT_BIAS / 2 + FRACTION_BITS + 2) * (square < 1 ? 1 : -1);
        VECTOR(2) scaled = (VECTOR(2))(left, right) * POWER_OF_TWO(exponent);
        square =
            (isinf(left) | isinf(right)) ? INFINITY : mad(scaled.x, scaled.x, scaled.y * scaled.y);
        scale = POWER_OF_TWO(-exponent);
    }
    return sqrt(square) * scale;
}
