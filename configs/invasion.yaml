# Would a species of your own design survive? Four designs join a settled community in three climates.
name: invasion
seed: 1
replicates: 30

energy: conserved
scale: 0.5
rounds: 400
record:
  burn_in: 100

climate:
  amplitude: 0.4

# Each entry brings `count` identical species, each of which lives or dies by itself.
introductions:
  - name: tortoise
    diet: herbivore
    body_size: 5
    traits: [hard_shell, burrowing, foraging, long_neck]
    round: 200
    count: 10
    population: 3
  - name: musk ox
    diet: herbivore
    body_size: 6
    traits: [heavy_fur, horns, hibernation, migratory]
    round: 200
    count: 10
    population: 3
  - name: wolf
    diet: carnivore
    body_size: 4
    traits: [pack_hunting, intelligence, climbing, fat_tissue]
    round: 200
    count: 10
    population: 3
  - name: lizard
    diet: herbivore
    body_size: 3
    traits: [cooling_frills, burrowing, hard_shell, nocturnal]
    round: 200
    count: 10
    population: 3

scenarios:
  temperate: {}
  cold: {climate.mean: -0.3}
  hot: {climate.mean: 0.3}
