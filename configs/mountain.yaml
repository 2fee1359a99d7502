# Is a mountain a refuge from warming? An island with two peaks, against the same island made flat.
name: mountain
seed: 1
replicates: 8

energy: conserved
# Of each patch: 200 plants a round, and one arrival.
scale: 0.02
species.arrivals: 50
rounds: 500
record:
  burn_in: 150
  collapse_below: 10

landscape:
  # The sea is 0, and the high ground grows less.
  habitat:
    - [0, 0, 1,   1,   1,   1,   0,   0,   0,   0,   0, 0]
    - [0, 1, 1,   1,   1,   1,   1,   0,   0,   0,   0, 0]
    - [1, 1, 1,   0.7, 0.7, 1,   1,   1,   0,   1,   1, 0]
    - [1, 1, 0.7, 0.5, 0.5, 0.7, 1,   1,   1,   1,   1, 1]
    - [1, 1, 0.7, 0.5, 0.7, 1,   1,   1,   1,   0.7, 1, 1]
    - [0, 1, 1,   0.7, 1,   1,   1,   1,   1,   1,   1, 1]
    - [0, 1, 1,   1,   1,   1,   0,   0,   1,   1,   1, 0]
    - [0, 0, 1,   1,   1,   0,   0,   0,   0,   0,   0, 0]
dispersal: {chance: 0.05}

climate:
  amplitude: 0
# By round 400 the coast is dry.
changes:
  - {round: 151, over: 250, set: {climate.mean: 1}}

scenarios:
  flat: {}
  mountain:
    # The higher, the colder.
    landscape.climate:
      - [0,  0,    0,    0,    0,    0,    0,    0,    0,    0,    0,   0]
      - [0,  0,   -0.2, -0.4, -0.4, -0.2,  0,    0,    0,    0,    0,   0]
      - [0, -0.2, -0.4, -0.6, -0.6, -0.4, -0.2,  0,    0,    0,    0,   0]
      - [0, -0.4, -0.6, -1.0, -0.8, -0.6, -0.2,  0,   -0.2, -0.4, -0.2, 0]
      - [0, -0.2, -0.6, -0.8, -0.6, -0.4, -0.2,  0,   -0.4, -0.6, -0.4, 0]
      - [0,  0,   -0.4, -0.6, -0.4, -0.2,  0,    0,   -0.2, -0.4, -0.2, 0]
      - [0,  0,   -0.2, -0.2, -0.2,  0,    0,    0,    0,    0,    0,   0]
      - [0,  0,    0,    0,    0,    0,    0,    0,    0,    0,    0,   0]
