name: fitted
model: ecosystem
seed: 0
replicates: 1
energy: conserved
scale: 0.01
rounds: 6
climate:
  sd: 0.0
scenarios:
  default: {}
sweep:
  design: latin_hypercube
  samples: 2
  vary:
    watering_hole.size:
      from: 1000.0
      to: 30000.0
      log: true
