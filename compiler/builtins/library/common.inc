BUILTIN REAL mix(REAL from, REAL to, REAL amount)
{
    return mad(to - from, amount, from);
}

BUILTIN REAL step(REAL edge, REAL value)
{
    return value < edge ? 0 : 1;
}

BUILTIN REAL sign(REAL value)
{
    return isnan(value) ? 0 : value == 0 ? value : copysign((REAL)1, value);
}

#if REAL_BITS > 16
BUILTIN REAL smoothstep(REAL start, REAL end, REAL value)
{
    REAL position = clamp((value - start) / (end - start), (REAL)0, (REAL)1);
    return position * position * mad(position, (REAL)-2, (REAL)3);
}

BUILTIN REAL degrees(REAL angle)
{
    return angle * (REAL)(180 / M_PI);
}

BUILTIN REAL radians(REAL angle)
{
    return angle * (REAL)(M_PI / 180);
}
#endif
