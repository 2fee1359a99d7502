name: series
model: ecosystem
seed: 0
replicates: 2
scale: 0.01
climate:
  period: 4.0
  series:
    values:
    - 0.0
    - 0.1
    - 0.2
    - 0.1
    - 0.0
    rounds_per_row: 2
record:
  tables:
  - rounds
scenarios:
  default: {}
