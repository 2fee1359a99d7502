# Do carnivores keep the world green? A settled food web loses them for good.
name: foodweb-cascade
model: foodweb
seed: 1
replicates: 20

rounds: 500
# The summary covers the last two centuries, which are two whole cycles of the climate.
record.burn_in: 300

scenarios:
  control: {}
  carnivores removed:
    changes:
      - {round: 51, remove: {diet: carnivore}}
