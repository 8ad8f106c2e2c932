//! weftc -k other_fields --width=4 --local-size=4 --bounds off --ir
//! has store <
//! lacks masked.store
kernel void other_fields(global float2 *pairs, float step)
{
    int i = get_group_id(0) * 4 + get_local_id(0);
    pairs[i].x += step;
    pairs[i].y -= step;
}
