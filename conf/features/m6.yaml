# No Wet.
names: [sigma_theta, sigma_c, sigma_t, stress_ratio, brittleness]
