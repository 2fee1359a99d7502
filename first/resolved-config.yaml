# Every setting of these results, as evosim resolved it.
name: portal
model: foodweb
seed: 1
replicates: 1
rounds: 37
rounds_per_year: 1
spin_up: 30
steps: 4
area: 0.02
temperature: 15.0
landscape: null
introductions: []
changes: []
measures: {}
climate:
  terms: 100
  decay: 1.3
  sd: 1.0
  period: 30.0
  mean: 0.0
  seed: null
  trend: 0.0
  events: []
  series: null
  shocks:
    chance: 0.0
    strength: 0.5
    duration: 1
  noise:
    sd: 0.0
    autocorrelation: 0.0
plants:
  capacity: 200000.0
  regrowth: 1.0
  per_degree: 0.0
  noise: 0.0
  series: null
species:
  file: null
  sheet: null
  pool: 25
  carnivore_share: 0.0
  optimum_margin: 6.0
  breadth: 3.0
  birth: 2.0
  death: 0.5
  crowding: 0.01
  noise: 0.2
  immigration: 0.1
  immigration_cap: 1000000.0
  density: 100.0
  mass:
    from: 0.007
    to: 0.16
grazing:
  intake: 20.0
  half_saturation: 50000.0
predation:
  intake: 50.0
  half_saturation: 2000.0
  prey_ratio: 0.5
  width: 0.5
  defence_pass: 0.1
  defence_cost: 0.3
  intraguild: 0.0
evolution:
  variance: 0.0
dispersal:
  rate: 0.0
record:
  every: 1
  burn_in: 0
  collapse_below: 1
  surveys: 100
  species: null
  detection: 1.0
  tables:
  - rounds
  - optima
  - kills
  - introduced
  - patches
  - species
  - ranges
  established: 10
scenarios:
  default: {}
