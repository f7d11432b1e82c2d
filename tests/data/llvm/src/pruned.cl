typedef struct { int tag; long mass; } Body;

static long weigh(long mass, int heavy)
{
    if (heavy) {
        long doubled = mass * 2;
        return doubled + 1;
    }
    return mass * 3;
}

kernel void move(global Body* bodies, int heavy)
{
    Body copy = bodies[0];
    copy.tag += 1;
    copy.mass = weigh(copy.mass, 0) + weigh(copy.mass, heavy);
    bodies[1] = copy;
}
