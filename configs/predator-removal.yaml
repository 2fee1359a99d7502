# What do predators do for a community? A settled one loses them, once or for good.
name: predator-removal
seed: 1
replicates: 20

energy: conserved
scale: 0.25
rounds: 700
record:
  burn_in: 300

climate:
  sd: 0.1
  period: 50

scenarios:
  control: {}
  # Carnivores go on arriving.
  culled once:
    changes:
      - {round: 301, remove: {diet: carnivore}}
  # Of the usual 500 arrivals, 350 are herbivores. Keeping that number changes only the carnivores.
  kept out:
    changes:
      - {round: 301, remove: {diet: carnivore}}
      - {round: 301, set: {species.carnivore_share: 0, species.arrivals: 350}}
