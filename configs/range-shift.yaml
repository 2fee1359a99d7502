# Do species keep up with a warming climate? A cold-to-hot strip of patches, at four rates of dispersal.
name: range-shift
seed: 1
replicates: 6

energy: conserved
# At this scale, each patch grows 200 plants and receives one new species in a round.
scale: 0.02
species.arrivals: 50
rounds: 400
record:
  burn_in: 200
  # The `ranges` table says where each species is. It is large, so it must be asked for.
  tables: [all, ranges]
  surveys: 50

# The climate runs from −1.15 in the top row to +1.15 in the bottom one, in steps of 0.1.
landscape: {rows: 24, columns: 5, gradient: 1.15}

climate:
  amplitude: 0
  mean: -0.3
# The best climate starts three rows below the middle, and moves up by six.
changes:
  - {round: 201, over: 200, set: {climate.mean: 0.3}}

sweep:
  vary:
    dispersal.chance: [0, 0.01, 0.05, 0.25]
