# The grade of a burst in the short term, from what a microseismic array recorded before it.
name: microseismic

grades:
  none:
    spellings: ["no", non, "n", 无]
    meaning: No burst follows the recorded events.
  slight:
    spellings: [light, weak, low, mild, minor, 轻微, 轻, 弱, 轻度]
    meaning: Thin slabs crack and fall from the wall. Work is little disturbed.
  moderate:
    spellings: [medium, m, 中等, 中, 中度]
    meaning: Slabs break with sharp reports and some rock is thrown. Work is disturbed.
  intense:
    spellings: [strong, high, heavy, severe, violent, 强烈, 强, 剧烈]
    meaning: Blocks are thrown violently and damage runs deep. People and plant are in danger.

# Energies (J) and apparent volumes (m³) are given as their logarithms to base 10.
inputs:
  events:
    title: number of events
    kind: number
    limits: [1, 100000]
    log: true
    rising: true
  log_energy:
    title: log of the energy released
    kind: number
    limits: [-5, 15]
    rising: true
  log_volume:
    title: log of the apparent volume
    kind: number
    limits: [-5, 15]
    rising: true
  event_rate:
    title: events a day
    kind: number
    limits: [0.001, 100000]
    log: true
    rising: true
  log_energy_rate:
    title: log of the energy a day
    kind: number
    limits: [-5, 15]
    rising: true
  log_volume_rate:
    title: log of the apparent volume a day
    kind: number
    limits: [-5, 15]
    rising: true
  days:
    title: days of monitoring
    kind: number
    limits: [0.01, 10000]
    log: true

extra: []  # more inputs, by header
derived: {}
subsets: {}
target: null
rock: []
