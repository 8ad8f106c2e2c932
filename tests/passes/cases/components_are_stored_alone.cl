//! weftc -k changes --bounds off --ir=store-components
//! lacks store <4 x
//! lacks store volatile <4 x
//! has store volatile i32
//! weftc -k moves --bounds off --ir=store-components
//! has store <4 x float>
kernel void changes(global int4 *p, volatile global int4 *q, int i)
{
    p[0].y = 1;
    p[1].zx = (int2)(i, 2);
    p[2][i] = 3;
    q->w += 4;
}

kernel void moves(global float4 *p)
{
    p->wzyx = *p;
}
