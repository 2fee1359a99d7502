# What does a warming North America lose? Random species on two real climate projections, 1950 to 2099.
# The maps: Met Office data, British Crown copyright, under the Open Government Licence.
name: north-america
model: foodweb
seed: 1
replicates: 5

# Species that evolve and disperse take this long to stop spreading.
spin_up: 400

# Heritable variance widens a niche and lowers its peak. Species that don't evolve have that same niche:
# a breadth of √(3² + 1), and births of 2 × 3 over that.
species:
  breadth: 3.1623
  birth: 1.8974
  pool: 250
  mass: {from: 0.1, to: 10}
  # Twice the usual, so that no temperature leaves the range of the pool's optima.
  optimum_margin: 12

landscape:
  # Cells of 3.75° by 2.5°. A NetCDF or GeoTIFF file of your own can take this one's place.
  climate: {file: north-america/control.npz, coarsen: 2}

record: {surveys: 15, tables: [all, ranges]}

measures:
  final_biomass: {table: rounds, column: herbivore_biomass, from: 140}

scenarios:
  # The weather of the high projection, with its warming taken out.
  control: {}
  low: {landscape.climate.file: north-america/E1.npz}
  high: {landscape.climate.file: north-america/A1B.npz}
  evolving control: &evolving
    evolution.variance: 1
    species: {breadth: 3, birth: 2}
  evolving low: {<<: *evolving, landscape.climate.file: north-america/E1.npz}
  evolving high: {<<: *evolving, landscape.climate.file: north-america/A1B.npz}

sweep:
  vary:
    dispersal.rate: [0, 0.01]
