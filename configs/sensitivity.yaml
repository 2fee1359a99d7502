# Which of five settings matter most, by Sobol indices.
name: sensitivity
seed: 1
# More than one, so that the report can tell a setting's effect from chance.
replicates: 4

# Indices need thousands of runs, so each is small and keeps only its summary.
scale: 0.1
rounds: 300
record:
  burn_in: 100
  tables: []

sweep:
  design: sensitivity
  samples: 256    # a power of two; the design has samples × (axes + 2) points
  vary:
    climate.amplitude: {from: 0.2, to: 2}
    climate.mean: {from: -0.4, to: 0.4}
    watering_hole.size: {from: 2500, to: 40000, log: true}
    species.carnivore_share: {from: 0.05, to: 0.6}
    predation.encounters: {from: 1, to: 16}
