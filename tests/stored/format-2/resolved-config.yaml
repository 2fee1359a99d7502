name: grown
model: ecosystem
seed: 3
replicates: 3
rounds: 6
scale: 0.002
energy: conserved
climate:
  period: 6.0
  terms: 2
record:
  tables:
  - rounds
  - abundances
measures:
  peak:
    column: species
    statistic: max
scenarios:
  mild: {}
  hot:
    climate.mean: 0.4
