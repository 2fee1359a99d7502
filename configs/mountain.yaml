# Does a mountain shelter an island's species from warming? The control is flat, and as cool on average.
name: mountain
seed: 1
replicates: 8

energy: conserved
# At this scale, each patch grows 200 plants and receives one new species in a round.
scale: 0.02
species.arrivals: 50
rounds: 500
record:
  burn_in: 150
  collapse_below: 10

landscape:
  # The sea is 0. Both islands grow less where the mountain has its peaks.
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
# No species arrives once the warming starts, so every one that is left is a resident.
changes:
  - &close {round: 151, set: {species.arrivals: 0}}
  - {round: 151, over: 250, set: {climate.mean: 1}}

scenarios:
  flat:
    # Every patch has the mean climate of the mountain's 66 patches.
    landscape.climate: &flat
      - &row [-0.23, -0.23, -0.23, -0.23, -0.23, -0.23, -0.23, -0.23, -0.23, -0.23, -0.23, -0.23]
      - *row
      - *row
      - *row
      - *row
      - *row
      - *row
      - *row
  mountain:
    # The higher, the colder.
    landscape.climate: &mountain
      - [0,  0,    0,    0,    0,    0,    0,    0,    0,    0,    0,   0]
      - [0,  0,   -0.2, -0.4, -0.4, -0.2,  0,    0,    0,    0,    0,   0]
      - [0, -0.2, -0.4, -0.6, -0.6, -0.4, -0.2,  0,    0,    0,    0,   0]
      - [0, -0.4, -0.6, -1.0, -0.8, -0.6, -0.2,  0,   -0.2, -0.4, -0.2, 0]
      - [0, -0.2, -0.6, -0.8, -0.6, -0.4, -0.2,  0,   -0.4, -0.6, -0.4, 0]
      - [0,  0,   -0.4, -0.6, -0.4, -0.2,  0,    0,   -0.2, -0.4, -0.2, 0]
      - [0,  0,   -0.2, -0.2, -0.2,  0,    0,    0,    0,    0,    0,   0]
      - [0,  0,    0,    0,    0,    0,    0,    0,    0,    0,    0,   0]
  # A closed island loses species even in a steady climate.
  flat, no warming:
    landscape.climate: *flat
    changes: [*close]
  mountain, no warming:
    landscape.climate: *mountain
    changes: [*close]

measures:
  residents at first: {column: species, statistic: last, from: 150, to: 150}
  residents left: {column: species, statistic: last}
