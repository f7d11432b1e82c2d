float2x3 main(float2x3 own : OWN, row_major float2x3 other : OTHER, bool on : ON, inout float2 both : BOTH) : SUM {
    both *= on ? 2 : 3;
    return own + other;
}
