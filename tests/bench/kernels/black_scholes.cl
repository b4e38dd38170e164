// The standard normal distribution function (Abramowitz and Stegun, formula 26.2.17).
float normal(float d) {
    float t = 1.0f / (1.0f + 0.2316419f * fabs(d));
    float series =
        t * (0.31938153f + t * (-0.356563782f + t * (1.781477937f + t * (-1.821255978f + t * 1.330274429f))));
    float tail = 0.39894228f * exp(-0.5f * d * d) * series;
    return d > 0.0f ? 1.0f - tail : tail;
}

// The prices of a European call and put.
__kernel void black_scholes(__global float2 *prices, __global const float *spots,
                            __global const float *strikes, __global const float *years, float rate,
                            float volatility) {
    size_t i = get_global_id(0);
    float spot = spots[i], strike = strikes[i], time = years[i];
    float spread = volatility * sqrt(time);
    float d1 = (log(spot / strike) + (rate + 0.5f * volatility * volatility) * time) / spread;
    float discounted = strike * exp(-rate * time);
    float call = spot * normal(d1) - discounted * normal(d1 - spread);
    prices[i] = (float2)(call, call - spot + discounted);
}
