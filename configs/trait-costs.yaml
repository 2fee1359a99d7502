# How much can a defence cost and still spread? In an evolving community, a hard shell costs 0 to 1 food a round.
name: trait-costs
seed: 1
replicates: 10

energy: conserved
scale: 0.25
rounds: 600
record:
  burn_in: 300

climate:
  sd: 0.1
  period: 50

descent:
  share: 0.9

scenarios:
  armour: {}
  # The control: the shell costs the same, but gives no defence.
  useless shell: {traits.hard_shell.defence: 0}

sweep:
  vary:
    traits.hard_shell.upkeep: [0, 0.1, 0.25, 0.5, 1]

measures:
  shelled species: {table: traits, where: {trait: hard_shell}, column: species}
