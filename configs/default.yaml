# Every ecosystem setting at its default, with what it means.
# Delete what you don't change.

# Names the results folder; the file's name if unset (text of up to 200 characters)
name: none
# The ecosystem, a game, or a model from another package (ecosystem, foodweb, tabletop,
# civilisations, microbes, arena or an installed model)
model: ecosystem
# With the replicate's number, decides every random draw (a whole number from 0 to 2^128 − 1)
seed: 0
# Runs of each scenario at each sweep point (a whole number from 1 to 1e7)
replicates: 10
# The length of a run (a whole number from 1 to 1e7)
# rounds: 1000
# The community's size: it multiplies the starting species, the arrivals and the plant food (a
# number from 0.001 to 10000)
scale: 1
# With conserved, all food comes from plants or arrivals and births cost food, so the community
# settles. With free, the source's rules, some food comes from nothing (free or conserved)
energy: conserved

# Who arrives
species:
  # A table of `introductions`, a row each. Without a `round` they are among the founders (a path,
  # relative to the config)
  file: none
  # Its sheet, in a workbook; the first visible one if unset (text of up to 200 characters)
  sheet: none
  # The number of species at round 0 (a whole number from 0 to 1e7)
  initial: 2000
  # New species each round; 0 closes the community (a whole number from 0 to 1e7)
  arrivals: 500
  # Chance that a new species is a carnivore (a number from 0 to 1)
  carnivore_share: 0.3
  # The relative chances that a new species has body size 1 to 6 (a list, each a number from 0 to
  # 1e6)
  body_size_weights: [0.3, 0.21, 0.196, 0.147, 0.089, 0.058]
  # How many random traits a new species is given (a whole number from 0 to 27)
  traits: 4
  # Traits that no random species gets (a list, each a trait name)
  excluded_traits: []
  # Traits that species still get, but that do nothing. Use this to knock a trait out (a list, each
  # a trait name)
  disabled_traits: []
  # The largest population of one species (a whole number from 1 to 100)
  max_population: 6

# Plant food
watering_hole:
  # W, the mean plant food in a round at climate 0 (a number from 0 to 1e9)
  size: 10000
  # A higher number makes the plant food steadier (a whole number from 1 to 10000)
  draws: 30
  # Under conserved energy, the share of the plants that only long-necked species reach (a number
  # from 0 to 1)
  canopy: 0.1
  # Under conserved energy, the share of the plants that only migrants reach (a number from 0 to 1)
  pasture: 0.1

# The climate: below 0 is cold, above 0 is hot
climate:
  # N, the number of cosines in the Fourier series (a whole number from 1 to 10000)
  terms: 100
  # d: term n is weighted by d^−n, so a higher decay gives a smoother climate (a number from 0.01 to
  # 100)
  decay: 1.3
  # M, the furthest the cycle can stray from the mean; 1.2 gives a standard deviation near 0.35.
  # With a measured `series` it defaults to 0 (a number from 0 to 100)
  # amplitude: 1.2
  # If set, the cycle is scaled to this standard deviation, and `amplitude` is not used (a number
  # from 0 to 100)
  sd: none
  # P, the rounds after which the cycle repeats (a number from 1 to 1e9)
  period: 100
  # Added to every round; below 0 is cold (a number from -100 to 100)
  mean: 0
  # If set, every replicate gets the one climate (with its shocks and noise) that this seed decides
  # (a whole number from 0 to 2^128 − 1)
  seed: none
  # Added to the climate for every round gone by (a number from -100 to 100)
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

  # Gaussian noise, added to every round
  noise:
    # Its standard deviation; 0 turns it off (a number from 0 to 100)
    sd: 0
    # Its correlation from one round to the next: 0 is white noise, and 0.9 gives long spells (a
    # number from -1 to 1)
    autocorrelation: 0
  # A measured series to add, with its first row at round 0. `rounds` defaults to what it covers (a
  # map with file, column, time, where, header, sheet, ages, step, missing, gaps, repeats, values,
  # scale, offset, rounds_per_row)
  series: none

# Deaths by cold and heat
exposure:
  # The deaths in a species per unit of cold or heat (a number from 0 to 100)
  severity: 5
  # How much cold spares large bodies, and heat spares small ones (a number from -100 to 100)
  size_effect: 0.8
  # The deaths that one point of protection, given by a trait, prevents (a number from 0 to 100)
  protection: 0.5
  # Points of protection from cold; traits that you don't name keep theirs (a map from a trait name
  # to a number from -100 to 100)
  cold: {burrowing: 1, heavy_fur: 4, hibernation: 1, migratory: 1}
  # Points of protection from heat; traits that you don't name keep theirs (a map from a trait name
  # to a number from -100 to 100)
  heat: {burrowing: 1, cooling_frills: 3, heavy_fur: -1, migratory: 1, mud_wallowing: 1, nocturnal: 1}
  # With floor, mean deaths are half an individual below the formula's; unbiased removes that (floor
  # or unbiased)
  rounding: floor

# Hunting
predation:
  # How many species a hunter meets in one turn before it gives up (a whole number from 0 to 1000)
  encounters: 8
  # Multiplies the chance of a catch, for each size that the hunter lacks (a number from 0 to 1)
  size_pass: 0.2
  # Multiplies the chance of a catch, for each defence that works (a number from 0 to 1)
  defence_pass: 0.1
  # Replaces defence_pass for an intelligent hunter, if higher (a number from 0 to 1)
  intelligent_pass: 0.5
  # Multiplies the chance of catching mud-wallowing prey (a number from 0 to 1)
  mud_pass: 0.5
  # Multiplies the chance of catching horned prey (a number from 0 to 1)
  horns_pass: 0.25
  # How many species on each side count as nearby (a whole number from 0 to 100)
  reach: 5

# Evolution: arrivals that descend from the living
descent:
  # Chance that an arrival is a living species' daughter; 0 turns descent off (a number from 0 to 1)
  share: 0
  # Chance that a daughter swaps one trait for another (a number from 0 to 1)
  trait_mutation: 0.25
  # Chance that a daughter is one size larger or smaller (a number from 0 to 1)
  size_mutation: 0.25
  # Chance that a daughter has the other diet (a number from 0 to 1)
  diet_mutation: 0.02
# Up to 8 traits of your own, and new numbers for built-in ones, which keep all that you don't name
# (a map from a trait name to a map with diet, weight, attack, defence, bite, cold, heat, catch,
# countered_by, upkeep, dispersal)
traits: {}
# A grid of patches, each a watering hole of this `scale` (a map with rows, columns, gradient,
# climate, habitat, loss, synchrony, edges)
landscape: none

# How species move across a landscape
dispersal:
  # Chance in a round that one individual leaves a colony of 2 or more (a number from 0 to 1)
  chance: 0
  # How many random steps a disperser takes (a whole number from 1 to 100)
  steps: 1
# Species of your own design (a list, each a map with name, diet, round, patch, details, body_size,
# traits, count, population)
introductions: []
# Settings that change during the run, and species to remove (a list, each a map with round, set,
# over, remove)
changes: []
# Your own columns of the summary, by name (a map from text of up to 60 characters to a map with
# table, column, where, statistic, to, from)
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
  # What an experiment stores beside the summary: some of these, `all` or `[]`. The last three need
  # introductions or descent. `energy`, `patches` and `occupancy` can be named too, and come with
  # the full list. `abundances`, `catches` and `colonies` are kept only if they are named, and
  # `ranges` then or with `species` (a list, each a table name)
  tables: [rounds, traits, sizes, lifetimes, survival, kills, introduced, lineages, combinations]
