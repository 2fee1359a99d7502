# Every food web setting at its default, with what it means.
# Delete what you don't change.

# Names the results folder; the file's name if unset (text of up to 200 characters)
name: foodweb
# The ecosystem, a game, or a model from another package (ecosystem, foodweb, tabletop,
# civilisations, microbes, arena or an installed model)
model: foodweb
# With the replicate's number, decides every random draw (a whole number from 0 to 2^128 − 1)
seed: 0
# Runs of each scenario at each sweep point (a whole number from 1 to 1e7)
replicates: 10
# The length of a run. With a measured series or a map in time it defaults to what that covers (a
# whole number from 1 to 1e7)
# rounds: 300
# The temperature holds for a round, and the tables have a row for each (a whole number from 1 to
# 10000)
rounds_per_year: 1
# Years played before round 0, which aren't recorded (a whole number from 0 to 1e6)
spin_up: 200
# The fewest numerical steps a year; fast rates take more (a whole number from 1 to 10000)
steps: 4
# A, the km² of a patch, times its habitat. A map's coordinates set its default (a number from 1e-09
# to 1e12)
area: 100
# The baseline in °C, on which the pool's optima are centred. With `landscape.climate` or
# `climate.series` it defaults to 0 (a number from -100 to 100)
# temperature: 15

# What is added to the baseline, in °C
climate:
  # N, the number of cosines in the Fourier series (a whole number from 1 to 10000)
  terms: 100
  # d: term n is weighted by d^−n, so a higher decay gives a smoother climate (a number from 0.01 to
  # 100)
  decay: 1.3
  # The cycle's standard deviation in °C. With a `series` or a map in time it defaults to 0 (a
  # number from 0 to 100)
  # sd: 1
  # P, the years after which the cycle repeats (a number from 0.001 to 1e9)
  period: 100
  # The °C added to every round (a number from -100 to 100)
  mean: 0
  # If set, every replicate gets the one climate (with its shocks and noise) that this seed decides
  # (a whole number from 0 to 2^128 − 1)
  seed: none
  # The °C added for every year since round 0 (a number from -100 to 100)
  trend: 0
  # Planned spells of heat or cold (a list, each a map with round, duration, shift)
  events: []

  # Heat waves and cold snaps at random
  shocks:
    # Chance that a round starts a shock; 0 turns them off (a number from 0 to 1)
    chance: 0
    # A heat wave adds this and a cold snap subtracts it (a number from 0 to 100)
    strength: 0.5
    # How many rounds a shock lasts (a whole number from 1 to 10000)
    duration: 1

  # Gaussian noise in °C, added to every round
  noise:
    # Its standard deviation; 0 turns it off (a number from 0 to 100)
    sd: 0
    # Its correlation from one year to the next: 0 is white noise, and 0.9 gives long spells (a
    # number from -1 to 1)
    autocorrelation: 0
  # A measured series to add, with its first row at round 0. `rounds` defaults to what it covers (a
  # map with file, column, time, where, header, sheet, ages, step, missing, gaps, repeats, values,
  # scale, offset, rounds_per_row)
  series: none

# The herbivores' food
plants:
  # K, the kg/km² that ungrazed plants reach (a number from 0 to 1e15)
  capacity: 200000
  # ρ, the yearly rate at which plants grow back towards their capacity (a number from 0 to 10000)
  regrowth: 1
  # K is multiplied by exp(this × the °C above the patches' mean starting temperature) (a number
  # from -1 to 1)
  per_degree: 0
  # The spread of a yearly lognormal factor on K, the same in all patches (a number from 0 to 3)
  noise: 0
  # A measured factor on K, such as rain over its mean (a map with file, column, time, where,
  # header, sheet, ages, step, missing, gaps, repeats, values, scale, offset, rounds_per_row)
  series: none

# The pool of random species, and the rates of all
species:
  # A table of `introductions`, a row each. Without a `round` they are among the founders (a path,
  # relative to the config)
  file: none
  # Its sheet, in a workbook; the first visible one if unset (text of up to 200 characters)
  sheet: none
  # The number of random species (a whole number from 0 to 1e6)
  pool: 2000
  # The chance that a random species is a carnivore (a number from 0 to 1)
  carnivore_share: 0.2

  # Their masses, which are even in the logarithm
  mass:
    # The smallest body mass, in kg (a number from 1e-06 to 100000)
    from: 0.01
    # The largest body mass, in kg (a number from 1e-06 to 100000)
    to: 1000
  # How many °C the species' thermal optima reach beyond the starting temperatures (a number from 0
  # to 100)
  optimum_margin: 6
  # σ, the width of a thermal niche in °C (a number from 0.01 to 1e6)
  breadth: 3
  # The highest birth rate a year at 1 kg. It goes as mass^−¼ (a number from 0 to 10000)
  birth: 2
  # The lowest death rate a year at 1 kg. It goes as mass^−¼ (a number from 0 to 10000)
  death: 0.5
  # γ, in km²: how much a species' density raises its death rate. At 0, one herbivore wins (a number
  # from 0 to 10000)
  crowding: 0.01
  # The spread of each species' own yearly lognormal factor on its births (a number from 0 to 3)
  noise: 0.2
  # Individuals a year that reach each patch, for each random species. On a landscape it defaults to
  # 0 (a number from 0 to 1e9)
  # immigration: 0.1
  # Limits a species' yearly immigrants to this share of its unrounded starting number (a number
  # from 0 to 1e12)
  immigration_cap: 0.001
  # A species starts with this × mass^−¾ a km², and a carnivore with a hundredth of that (a number
  # from 0 to 1e9)
  density: 10

# How herbivores eat
grazing:
  # The most kg of plants that a 1 kg herbivore eats in a year. It goes as mass^¾ (a number from
  # 1e-09 to 1e6)
  intake: 20
  # H, the kg/km² of plants at which a herbivore eats half of its greatest intake (a number from
  # 1e-06 to 1e12)
  half_saturation: 50000

# How carnivores eat
predation:
  # The most kg of prey that a 1 kg carnivore eats in a year. It goes as mass^¾ (a number from 1e-09
  # to 1e6)
  intake: 50
  # H, the kg/km² of prey at which a carnivore eats half of its greatest intake (a number from 1e-06
  # to 1e12)
  half_saturation: 2000
  # The favourite prey's mass, divided by the hunter's (a number from 1e-06 to 1e6)
  prey_ratio: 0.5
  # The spread of prey masses around the favourite, in powers of ten (a number from 0.01 to 100)
  width: 0.5
  # How open to attack a fully defended species is (a number from 0 to 1)
  defence_pass: 0.1
  # The share of its births that full defence costs (a number from 0 to 1)
  defence_cost: 0.3
  # How open carnivores are to attack, by their own species too (a number from 0 to 1)
  intraguild: 0

# Thermal optima that follow the temperature
evolution:
  # V, the heritable variance of the optimum within a population, in °C². It widens the niche too (a
  # number from 0 to 10000)
  variance: 0
# A grid of patches, with its gradient and maps in °C (a map with rows, columns, gradient, climate,
# habitat, loss, synchrony, edges)
landscape: none

# How individuals move across a landscape
dispersal:
  # The moves to a neighbouring patch that an individual makes in a year (a number from 0 to 100)
  rate: 0
# Species of your own (a list, each a map with name, diet, round, patch, details, mass, optimum,
# breadth, defence, birth, death, crowding, dispersal, immigration, population)
introductions: []
# Settings that change during the run, and species to remove (a list, each a map with round, set,
# over, remove)
changes: []
# Your own columns of the summary (a map from text of up to 60 characters to a map with table,
# column, where, statistic, to, from)
measures: {}

# What is kept; never changes the course of a run
record:
  # Keep every nth round in the per-round tables, and always the first and last (a whole number from
  # 1 to 1e7)
  every: 1
  # Opening rounds that the summary ignores; fewer than `rounds` (a whole number from 0 to 9999999)
  burn_in: 0
  # A summarised round that ends with fewer species than this is a collapse (a whole number from 1
  # to 2e7)
  collapse_below: 1
  # About how many of the kept rounds the surveyed tables have, such as `patches` and `ranges` (a
  # whole number from 1 to 1e7)
  surveys: 100
  # Keep the `species` table. Unset: yes in `simulate`, and in experiments if `tables` names it
  # (true or false)
  species: none
  # The chance that a run's census, for `patterns` and `fit --census`, counts an individual (a
  # number from 0 to 1)
  detection: 1
  # What an experiment stores beside the summary: some of these, `all` or `[]`. `abundances` and
  # `colonies` are kept only if they are named (a list, each a table name)
  tables: [rounds, optima, kills, introduced, patches, species, ranges]
  # The individuals, over all patches, that make a species established (a whole number from 1 to
  # 1e15)
  established: 10
