name: format-1
model: ecosystem
seed: 11
replicates: 2
scale: 0.005
introductions:
- name: wolf
  diet: carnivore
  body_size: 3
  traits:
  - pack_hunting
  round: 2
  count: 2
climate:
  period: 6.0
  terms: 2
  series:
    file: inputs/0e27bab47555/lake.csv
    column: Anomaly
    time: Year
    rounds_per_row: 2
record:
  species: true
scenarios:
  mild: {}
  été, =hot:
    climate.mean: 0.3
    descent.share: 0.5
sweep:
  design: grid
  vary:
    species.disabled_traits:
    - []
    - - horns
