# The four measured inputs.
names: [sigma_theta, sigma_c, sigma_t, wet]
