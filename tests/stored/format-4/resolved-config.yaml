# Every setting of these results, as evosim resolved it.
name: lake
model: ecosystem
seed: 0
replicates: 2
rounds: 6
scale: 0.01
energy: conserved
traits: {}
landscape: null
introductions: []
changes: []
measures: {}
species:
  initial: 2000
  arrivals: 500
  carnivore_share: 0.3
  body_size_weights:
  - 0.3
  - 0.21
  - 0.196
  - 0.147
  - 0.089
  - 0.058
  traits: 4
  excluded_traits: []
  disabled_traits: []
  max_population: 6
  file: null
  sheet: null
watering_hole:
  size: 10000.0
  draws: 30
  canopy: 0.1
  pasture: 0.1
climate:
  terms: 100
  decay: 1.3
  amplitude: 0.0
  sd: null
  period: 100.0
  seed: null
  trend: 0.0
  events: []
  shocks:
    chance: 0.0
    strength: 0.5
    duration: 1
  noise:
    sd: 0.0
    autocorrelation: 0.0
  series:
    file: inputs/5193291b1019/lake.csv
    column: anomaly
    time: year
    where: {}
    header: auto
    sheet: null
    ages: null
    step: null
    missing: null
    gaps: error
    repeats: error
    values: null
    scale: 1.0
    offset: 0.0
    rounds_per_row: 2
exposure:
  severity: 5.0
  size_effect: 0.8
  protection: 0.5
  rounding: floor
  cold:
    burrowing: 1.0
    heavy_fur: 4.0
    hibernation: 1.0
    migratory: 1.0
  heat:
    burrowing: 1.0
    cooling_frills: 3.0
    heavy_fur: -1.0
    migratory: 1.0
    mud_wallowing: 1.0
    nocturnal: 1.0
predation:
  encounters: 8
  size_pass: 0.2
  defence_pass: 0.1
  intelligent_pass: 0.5
  mud_pass: 0.5
  horns_pass: 0.25
  reach: 5
descent:
  share: 0.0
  trait_mutation: 0.25
  size_mutation: 0.25
  diet_mutation: 0.02
dispersal:
  chance: 0.0
  steps: 1
record:
  every: 1
  burn_in: 0
  collapse_below: 1
  tables:
  - rounds
  - energy
  surveys: 100
  species: null
scenarios:
  mild:
    climate.mean: 0.0
  warm:
    climate.mean: 0.2
