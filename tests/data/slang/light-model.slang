module light_model;

public struct Light
{
    public float radius;
    public float strength;

    public float falloff(float distance)
    {
        float share = radius / distance;
        return share * share * strength;
    }
};
