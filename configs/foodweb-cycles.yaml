# When do a predator and its prey cycle? Two species in a constant climate, with hunters of two kinds.
name: foodweb-cycles
model: foodweb
seed: 1
replicates: 10

rounds: 200
area: 1000

# Nothing outside the two species can drive a cycle.
climate.sd: 0
species: {pool: 0, noise: 0}
introductions:
  - {name: prey, diet: herbivore, mass: 1}
  - {name: predator, diet: carnivore, mass: 1.778}

# The half-saturation is the kg/km² of prey at which a hunter is half fed.
scenarios:
  poor hunter: {predation.half_saturation: 200}
  good hunter: {predation.half_saturation: 100}

measures:
  fewest prey: {table: introduced, column: population, where: {name: prey}, statistic: min}
  most prey: {table: introduced, column: population, where: {name: prey}, statistic: max}
