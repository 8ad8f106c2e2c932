// Splits a positive normal number as 2^exponent times a result in [sqrt(1/2), sqrt(2)).
HELPER REAL split_normal(REAL value, private REAL *exponent)
{
    UNSIGNED shifted = AS_BITS(value) - AS_BITS(M_SQRT1_2);
    *exponent = (int)(shifted >> (REAL_BITS - 32)) >> (FRACTION_BITS - (REAL_BITS - 32));
    return AS_REAL(AS_BITS(value) - (shifted >> FRACTION_BITS << FRACTION_BITS));
}

// The same for any number. Where its logarithm is not finite, the exponent is that logarithm.
HELPER REAL split_logarithm(REAL value, private REAL *exponent)
{
    REAL correction = -(REAL)0;
    if (RARELY(!IS_POSITIVE_NORMAL(value))) {
        // Where the root is not finite, it is the logarithm too.
        REAL root = sqrt(value);
        correction = root == 0 ? -INFINITY : root < 1 ? -FRACTION_BITS : root;
        value *= POWER_OF_TWO(FRACTION_BITS);
    }
    REAL fraction = split_normal(value, exponent);
    *exponent += correction;
    return fraction;
}
