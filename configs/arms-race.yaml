# Does a defence make its counter worth having? Camouflage appears in round 301, and a keen nose counters it.
name: arms-race
seed: 1
replicates: 10

energy: conserved
scale: 0.5
rounds: 900
record:
  burn_in: 600

climate:
  sd: 0.1
  period: 50

descent:
  share: 0.9

traits:
  # It must be nearly perfect: at a catch of 0.25, noses hardly spread.
  camouflage: {catch: 0.05, countered_by: keen_nose, weight: 0}
  keen_nose: {diet: carnivore}

scenarios:
  no camouflage: {}
  arms race:
    changes: &appears
      - {round: 301, set: {traits.camouflage.weight: 1}}
  # The control: the nose is just as common among new species, but doesn't counter camouflage.
  useless nose:
    traits.camouflage.countered_by: none
    changes: *appears

measures:
  camouflaged species: {table: traits, where: {trait: camouflage}, column: species}
  keen-nosed species: {table: traits, where: {trait: keen_nose}, column: species}
  carnivore species: {table: sizes, where: {diet: carnivore}, column: species}
