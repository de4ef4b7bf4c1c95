# No σθ/σc.
names: [sigma_theta, sigma_c, sigma_t, wet, brittleness]
